//===- Launch.cpp - The launch that a command line describes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include "Data/DataFile.h"
#include "Input/Input.h"
#include "ptxjit/Runtime/Kernels/Params.h"

#include <cmath>

namespace ptxjit::cli {

std::vector<Flag> Launch::getFlags() {
  return {kKernelFlag,
          {"--grid", "X[,Y,Z]", "blocks in the grid"},
          {"--block", "X[,Y,Z]", "threads in a block"},
          {"--shared", "BYTES", "dynamic shared memory for each block"},
          {"--cluster", "X[,Y,Z]", "blocks in a cluster"},
          {"--cooperative", "", "launch so that the grid can synchronise"},
          {"--arg", "A", "the kernel's next argument", /*repeats=*/true},
          {"--print", "I",
           "print argument I (from 0) afterwards, one value a line"},
          {"--save", "I=FILE",
           "save argument I afterwards, as .npy, .csv or .bin"}};
}

Result<std::unique_ptr<Launch>> Launch::create(const CommandLine &line,
                                               runtime::Program program) {
  auto launch = std::make_unique<Launch>();
  if (Error error = launch->load(line, std::move(program)))
    return error;
  for (auto step :
       {&Launch::readShape, &Launch::readArguments, &Launch::readOutputs})
    if (Error error = (*launch.*step)(line))
      return error;
  launch->restoreInputs();
  return launch;
}

Launch::~Launch() {
  for (char *buffer : buffers)
    if (buffer)
      (void)context->free(buffer);
}

void Launch::setProfile(runtime::Profile &profile) {
  CompileOptions options = device->getOptions().compile;
  options.profile = true;
  kernel->setCompileOptions(options);
  config.profile = &profile;
}

Error Launch::load(const CommandLine &line, runtime::Program program) {
  Result<std::string_view> name = selectKernel(line, program);
  if (!name)
    return name.takeError();
  auto created = runtime::Device::create(line.getOptions());
  if (!created)
    return created.takeError();
  device = std::move(*created);
  context = std::make_unique<runtime::Context>(*device);
  auto loaded = runtime::Module::load(*device, std::move(program));
  if (!loaded)
    return loaded.takeError();
  module = std::move(*loaded);
  Result<runtime::Kernel *> found = module->getKernel(*name);
  if (!found)
    return found.takeError();
  kernel = *found;
  // A kernel that is parsed only now may have warnings of its own.
  for (const std::string &warning : kernel->getProgram().getWarnings())
    if (!llvm::is_contained(module->getProgram().getWarnings(), warning))
      report("warning", warning);
  return Error::success();
}

Error Launch::readShape(const CommandLine &line) {
  Result<runtime::Dim3> grid = line.getExtents("--grid");
  if (!grid)
    return grid.takeError();
  Result<runtime::Dim3> block = line.getExtents("--block");
  if (!block)
    return block.takeError();
  Result<uint32_t> shared = line.getNumber("--shared", 0);
  if (!shared)
    return shared.takeError();
  config = {*grid, *block, *shared, line.has("--cooperative")};
  if (line.has("--cluster")) {
    Result<runtime::Dim3> cluster = line.getExtents("--cluster");
    if (!cluster)
      return cluster.takeError();
    config.cluster = *cluster;
  }
  if (Error error =
          kernel->setClusterSetting(runtime::ClusterSetting::MayBeLarge, 1,
                                    runtime::SettingScope::Function))
    return error;
  return kernel->setMaxDynamicSharedBytes(*shared);
}

Error Launch::readArguments(const CommandLine &line) {
  const KernelInfo &info = getKernelInfo();
  std::vector<StringRef> texts = line.getAll("--arg");
  if (texts.size() != info.params.size())
    return fail("wrong number of arguments: expected {0}, but found {1}\n  {2}",
                info.params.size(), texts.size(), getSignature(info));
  for (auto [index, text] : llvm::enumerate(texts))
    if (Error error = addArgument(text))
      return fail("argument {0} ('{1}'): {2}", index, text, error.message);
  Result<std::vector<char>> window = runtime::packParams(
      info, arguments.size(), [&](size_t index) -> runtime::ArgumentBytes {
        return buffers[index]
                   ? std::as_bytes(std::span(&buffers[index], 1))
                   : std::as_bytes(std::span(arguments[index].values));
      });
  if (window)
    params = std::move(*window);
  return window.takeError();
}

/// Whether a float is passed for an integer, or the reverse.
static bool isOtherKind(const Argument &argument, StringRef paramType) {
  if (argument.isBuffer || argument.type.kind == ElementType::Kind::Bits ||
      paramType.starts_with(".b"))
    return false;
  return argument.type.isFloat() != paramType.starts_with(".f");
}

Error Launch::addArgument(StringRef text) {
  size_t index = arguments.size();
  const ParamInfo &param = getKernelInfo().params[index];
  // The first contents are kept beside the device's copy.
  Result<Argument> argument = Argument::parse(
      text, index, device->getHost().getMemory().getFreeBytes() / 2);
  if (!argument)
    return argument.takeError();
  if (argument->getParamBytes() != param.size)
    return fail("it passes {0} bytes, but the parameter has {1}\n  {2}",
                argument->getParamBytes(), param.size,
                getSignature(getKernelInfo()));
  if (isOtherKind(*argument, param.type))
    report("warning",
           llvm::formatv(
               "argument {0} is {1}, but the kernel reads its bits as {2}",
               index, argument->type.name, param.type)
               .str());

  char *buffer = nullptr;
  if (argument->isBuffer) {
    Result<char *> memory = context->allocate(argument->values.size());
    if (!memory)
      return memory.takeError();
    buffer = *memory;
  }
  buffers.push_back(buffer);
  arguments.push_back(std::move(*argument));
  return Error::success();
}

Error Launch::readOutputs(const CommandLine &line) {
  auto add = [&](StringRef flag, StringRef number,
                 std::optional<StringRef> path) {
    size_t index = 0;
    if (number.getAsInteger(10, index) || index >= arguments.size())
      return fail("{0}: there is no argument '{1}'; they count from 0\n  {2}",
                  flag, number, getSignature(getKernelInfo()));
    outputs.push_back({index, path});
    return Error::success();
  };
  for (StringRef number : line.getAll("--print"))
    if (Error error = add("--print", number, std::nullopt))
      return error;
  for (StringRef text : line.getAll("--save")) {
    auto [number, path] = text.split('=');
    if (path.empty())
      return fail("--save must be I=FILE, not '{0}'", text);
    if (Error error = add("--save", number, path))
      return error;
  }
  return Error::success();
}

Error Launch::compile() { return kernel->prepare(config, params).takeError(); }

void Launch::restoreInputs() {
  for (auto [argument, buffer] : llvm::zip(arguments, buffers)) {
    if (buffer)
      llvm::copy(argument.values, buffer);
    if (buffer && !argument.isUnset)
      device->getHost().getMemory().markWritten(buffer, argument.values.size());
  }
  if (char *globals = module->getWindow(Segment::Global)) {
    if (!firstGlobals)
      firstGlobals = getGlobals();
    llvm::copy(*firstGlobals, globals);
  }
}

Error Launch::run() {
  if (Error error = context->getLegacyStream().launch(*kernel, config, params))
    return error;
  return context->synchronize();
}

StringRef Launch::getValues(size_t argument) const {
  StringRef first = arguments[argument].values;
  return buffers[argument] ? StringRef(buffers[argument], first.size()) : first;
}

StringRef Launch::getGlobals() const {
  return {module->getWindow(Segment::Global),
          module->getProgram().getInfo().globals.size};
}

std::vector<Bytes> Launch::copyResults() const {
  std::vector<Bytes> results;
  for (size_t index = 0; index < arguments.size(); ++index)
    results.emplace_back(getValues(index));
  results.emplace_back(getGlobals());
  return results;
}

static bool haveSameValues(const ElementType &type, StringRef lhs,
                           StringRef rhs) {
  for (size_t at = 0; at < lhs.size(); at += type.size)
    if (lhs.substr(at, type.size) != rhs.substr(at, type.size) &&
        !(std::isnan(type.read(lhs.data() + at)) &&
          std::isnan(type.read(rhs.data() + at))))
      return false;
  return true;
}

bool Launch::hasResults(llvm::ArrayRef<Bytes> expected) const {
  for (auto [index, argument] : llvm::enumerate(arguments))
    if (!haveSameValues(argument.type, getValues(index), expected[index]))
      return false;
  return getGlobals() == expected.back();
}

Error Launch::writeOutputs() const {
  for (const Output &output : outputs) {
    const Argument &argument = arguments[output.argument];
    StringRef values = getValues(output.argument);
    auto print = [&](llvm::raw_ostream &os) {
      argument.type.print(os, values);
    };
    if (Error error = output.path
                          ? writeDataFile(*output.path, argument.type, values)
                          : writeFile("-", print))
      return error;
  }
  return Error::success();
}

} // namespace ptxjit::cli
