//===- PerThread.h - Objects that last as long as their thread ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_SUPPORT_PERTHREAD_H
#define PTXJIT_RUNTIME_SUPPORT_PERTHREAD_H

#include <pthread.h>

namespace ptxjit::runtime {

/// This thread's `T`. A `thread_local` one would be destroyed as soon as the
/// thread starts to exit, and destructors that run later may still use CUDA.
template <typename T>
T &getPerThread() {
  static thread_local T *instance = nullptr;
  if (!instance) {
    static const pthread_key_t key = [] {
      pthread_key_t created;
      pthread_key_create(&created, [](void *object) {
        instance = nullptr;
        delete static_cast<T *>(object);
      });
      return created;
    }();
    instance = new T;
    pthread_setspecific(key, instance);
  }
  return *instance;
}

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_SUPPORT_PERTHREAD_H
