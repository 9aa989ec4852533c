//===- Lookahead.cpp - Compiling the kernels that may come next -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lookahead.h"

#include "Runtime/Support/Fork.h"
#include "Runtime/Support/TimeSummary.h"
#include "Runtime/Threads/Background.h"
#include "Specialization.h"
#include "ptxjit/JIT/KernelCache.h"

#include "llvm/ADT/ScopeExit.h"

#include <unistd.h>

namespace ptxjit::runtime {

/// Further cores would mostly compile what is never launched.
static constexpr unsigned kMaxCores = 8;
/// Guessing stops while the guesses that are unused outnumber the others by
/// this many.
static constexpr size_t kMaxUnused = 8;
/// A larger kernel would keep a core long after the wait has ended.
static constexpr uint32_t kMaxInstructions = 10'000;

Lookahead::Lookahead(Program program, Options options, unsigned cores)
    : program(std::move(program)), options(std::move(options)),
      cores(std::min(cores, kMaxCores)), names(this->program.getKernelNames()) {
}

std::optional<size_t> Lookahead::chooseKernel() {
  if (guesses.size() >= (2 * used) + kMaxUnused)
    return std::nullopt;
  for (size_t step = 1; step < names.size(); ++step)
    if (size_t index = (last + step) % names.size();
        !guesses.contains(index) && !launched.contains(names[index]))
      return index;
  return std::nullopt;
}

/// Instances of one template have names that start alike, and are mostly
/// launched alike.
Lookahead::Recipe Lookahead::predict(const KernelInfo &kernel) const {
  auto getLikeness = [&](llvm::StringRef name) {
    return std::ranges::mismatch(name, kernel.name).in1 - name.begin();
  };
  auto model = launched.lower_bound(kernel.name);
  if (model == launched.end() ||
      (model != launched.begin() &&
       getLikeness(std::prev(model)->first) > getLikeness(model->first)))
    --model;
  Recipe recipe = model->second;
  recipe.multiples = getUsualMultiples(kernel);
  if (auto bounds =
          kernel.requiredThreads ? kernel.requiredThreads : kernel.maxThreads)
    recipe.block = *bounds;
  return recipe;
}

/// Compiles one kernel, or else says that this thread is to end.
bool Lookahead::guess() {
  std::unique_lock lock(mutex);
  std::optional<size_t> index = waiters ? chooseKernel() : std::nullopt;
  if (!index) {
    --threads;
    return false;
  }
  Guess &guess = guesses[*index];
  lock.unlock();

  Stopwatch watch;
  Result<Program> parsed = program.withKernel(names[*index]);
  const KernelInfo *kernel =
      parsed ? parsed->findKernel(names[*index]) : nullptr;
  if (!kernel || kernel->unsupported || kernel->usesTextures ||
      kernel->instructionCount > kMaxInstructions)
    return true;
  lock.lock();
  if (launched.contains(kernel->name))
    return true;
  const Recipe recipe = predict(*kernel);
  std::promise<std::optional<KernelObject>> result;
  guess = {recipe, result.get_future()};
  lock.unlock();

  CompileRequest request = {.module = parsed->getParsed(),
                            .kernel = *kernel,
                            .block = recipe.block,
                            .options = recipe.options,
                            .multiples = recipe.multiples,
                            .plan = recipe.plan};
  result.set_value(loadCachedKernel(request, options.cache)
                       ? std::nullopt
                       : llvm::expectedToOptional(compileKernel(request)));
  if (options.log)
    noteTime(Activity::Guessing, watch.read());
  return true;
}

void Lookahead::startThreads(unsigned count) {
  while (threads < count && chooseKernel() &&
         startInBackground([self = shared_from_this()] {
           while (self->guess())
             continue;
         }))
    ++threads;
}

llvm::Expected<KernelObject> Lookahead::compile(const CompileRequest &request) {
  Recipe recipe = {request.block, request.options, request.multiples.vec(),
                   request.plan};
  std::future<std::optional<KernelObject>> guessed;
  {
    ForkSafeLock lock(mutex);
    if (process != getpid()) {
      process = getpid();
      guesses.clear();
      threads = used = 0;
    }
    last = llvm::find(names, request.kernel.name) - names.begin();
    launched[names[last]] = recipe;
    if (auto guess = guesses.find(last); guess != guesses.end() &&
                                         guess->second.recipe == recipe &&
                                         request.textures.empty()) {
      guessed = std::move(guess->second.object);
      used += guessed.valid();
    }
    ++waiters;
    startThreads(guessed.valid() ? cores : cores - 1);
  }
  llvm::scope_exit leave([&] {
    ForkSafeLock lock(mutex);
    --waiters;
  });
  if (std::optional<KernelObject> object =
          guessed.valid() ? guessed.get() : std::nullopt)
    return std::move(*object);
  return compileKernel(request, startInBackground);
}

} // namespace ptxjit::runtime
