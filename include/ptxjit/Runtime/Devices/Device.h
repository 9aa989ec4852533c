//===- Device.h - The CPU as a GPU ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_DEVICES_DEVICE_H
#define PTXJIT_RUNTIME_DEVICES_DEVICE_H

#include "ptxjit/Runtime/Devices/Host.h"

namespace ptxjit::runtime {

/// The limits and options under which kernels run on a host. It must outlive
/// its contexts and modules.
class PTXJIT_API Device {
public:
  /// A device on a new host.
  static Result<std::unique_ptr<Device>> create(const Options &options);
  /// Another device on this one's host, which must suit `options`.
  Result<std::unique_ptr<Device>> createSibling(const Options &options,
                                                int ordinal = 0) const;

  Host &getHost() const { return *host; }
  const Options &getOptions() const { return options; }
  const DeviceLimits &getLimits() const { return options.getLimits(); }
  /// Its number among the devices that a CUDA program sees.
  int getOrdinal() const { return ordinal; }
  std::string getName() const;
  unsigned getWorkerCount() const;
  /// One for each worker or, on a GPU with clusters, the same number for each
  /// that leaves room for the largest portable cluster.
  unsigned getMultiprocessorCount() const;
  /// If kernels will have to be compiled, has an idle core start the compiler.
  void warmUp() const;

private:
  Device(std::shared_ptr<Host> host, Options options, int ordinal)
      : host(std::move(host)), options(std::move(options)), ordinal(ordinal) {}
  static Result<std::unique_ptr<Device>>
  createOn(std::shared_ptr<Host> host, const Options &options, int ordinal);

  std::shared_ptr<Host> host;
  Options options;
  int ordinal;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_DEVICES_DEVICE_H
