//===- Library.cpp - A program for any context ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Api/Library.h"

namespace ptxjit::runtime {

Library::Library(std::shared_ptr<Module> module)
    : first(std::move(module)), instances{{first, {}}} {
  first->inLibrary = true;
}

Module *Library::assign(Instance &instance, Context &context) {
  Module &module = *instance.module;
  auto shares = [&](const Instance &other) {
    return other.module == instance.module && !other.user.expired();
  };
  if (std::ranges::none_of(instances, shares)) {
    if (instance.userId)
      module.resetVariables();
    module.inheritSettings(*first);
  }
  if (!module.hasManagedVariables())
    module.setContextId(context.getId());
  instance.user = context.weak_from_this();
  instance.userId = context.getId();
  return &module;
}

Result<Module *> Library::getModule(Context &context) {
  std::scoped_lock lock(mutex);
  for (const Instance &instance : instances)
    if (instance.userId == context.getId())
      return instance.module.get();

  // Taking over from a context that has ended keeps the compiled code.
  for (Instance &instance : instances)
    if (instance.user.expired())
      return assign(instance, context);

  std::shared_ptr<Module> module = first;
  if (!first->hasManagedVariables()) {
    auto copy = Module::load(first->getDevice(), first->getProgram());
    if (!copy)
      return copy.takeError();
    module = std::move(*copy);
    module->inLibrary = true;
  }
  instances.push_back({std::move(module), {}});
  return assign(instances.back(), context);
}

std::vector<std::shared_ptr<Module>> Library::getModules() {
  std::scoped_lock lock(mutex);
  std::vector<std::shared_ptr<Module>> modules;
  for (const Instance &instance : instances)
    modules.push_back(instance.module);
  return modules;
}

} // namespace ptxjit::runtime
