//===- Pool.h - Objects that are slow to make -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_POOL_H
#define PTXJIT_SUPPORT_POOL_H

#include <memory>
#include <mutex>
#include <vector>

namespace ptxjit {

/// Lends each of its objects to one user at a time. Thread-safe.
template <typename T>
class Pool {
  struct Return {
    Pool *pool;
    void operator()(T *object) const {
      std::scoped_lock lock(pool->mutex);
      pool->idle.emplace_back(object);
    }
  };

public:
  using Loan = std::unique_ptr<T, Return>;

  /// Calls `create` for a `unique_ptr` if all objects are in use.
  Loan borrow(auto create) {
    std::unique_lock lock(mutex);
    if (idle.empty()) {
      lock.unlock();
      return {create().release(), {this}};
    }
    Loan loan(idle.back().release(), {this});
    idle.pop_back();
    return loan;
  }

private:
  std::mutex mutex;
  std::vector<std::unique_ptr<T>> idle;
};

} // namespace ptxjit

#endif // PTXJIT_SUPPORT_POOL_H
