// flags: -Xcompiler -pthread
// Faults in kernels, beside what the host program does with signals, threads
// and its exit.
#include "parts/hold.h"
#include <cfenv>
#include <pthread.h>
#include <thread>

__global__ void store(int *p, int v) { *p = v; }
__global__ void storeInLastBlock(int *p) {
  if (blockIdx.x == gridDim.x - 1)
    *p = 1;
}
__global__ void work(float *p, int n) {
  float x = p[0];
  for (int i = 0; i < n; i++)
    x = sinf(x) + powf(x, 1.5f) / (threadIdx.x + x);
  p[threadIdx.x + 1] = x;
}
static void warmUp() {
  float *d;
  OK(cudaMalloc(&d, 4096));
  OK(cudaMemset(d, 0, 4096));
  work<<<64, 64>>>(d, 100);
  usleep(20000);
  OK(cudaDeviceSynchronize());
}
static void fault() {
  store<<<1, 1>>>(nullptr, 1);
  is("a kernel's null store", cudaDeviceSynchronize(), cudaErrorIllegalAddress,
     "cudaErrorIllegalAddress");
}
static void onCrash(int) { _exit(42); }
static void blockSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

// As a server does, which leaves signals to one thread.
CASE(blocked_signals) {
  blockSignals();
  fault();
}

// As a crash reporter does.
CASE(later_handler) {
  warmUp();
  signal(SIGSEGV, onCrash);
  fault();
}

// As a test framework does around each test.
CASE(restored_handler) {
  struct sigaction own = {}, earlier;
  own.sa_handler = onCrash;
  sigaction(SIGSEGV, &own, &earlier);
  warmUp();
  sigaction(SIGSEGV, &earlier, nullptr);
  fault();
}

// The kernel has run before, so nothing is compiled between the change and the
// fault.
static void afterGoodLaunches(void (*change)()) {
  int *d;
  OK(cudaMalloc(&d, 4));
  for (int i = 0; i < 2000; i++) {
    store<<<1, 1>>>(d, 1);
    OK(cudaDeviceSynchronize());
  }
  change();
  fault();
}
CASE(handler_between_launches) {
  afterGoodLaunches([] { signal(SIGSEGV, onCrash); });
}
CASE(ignored_between_launches) {
  afterGoodLaunches([] { signal(SIGSEGV, SIG_IGN); });
}
CASE(blocked_between_launches) { afterGoodLaunches(blockSignals); }

// The threads that the runtime starts inherit the mask.
CASE(blocked_in_workers) {
  blockSignals();
  storeInLastBlock<<<100000, 32>>>(nullptr);
  usleep(20000);
  IS(cudaDeviceSynchronize(), cudaErrorIllegalAddress,
     "cudaErrorIllegalAddress");
}

// The program's own crashes still reach its handler.
CASE(host_crash) {
  warmUp();
  signal(SIGSEGV, [](int) { _exit(failures != 0); });
  fault();
  *(volatile int *)nullptr = 0;
  _exit(42);
}

// A new kernel is compiled when whatever the first one set up has had its turn
// to be destroyed.
CASE(launch_during_exit) {
  OK(cudaFree(0));
  atexit([] {
    fault();
    _exit(failures != 0);
  });
  warmUp();
}
CASE(launch_as_a_thread_ends) {
  struct Late {
    ~Late() { fault(); }
  };
  std::thread([] {
    OK(cudaFree(0));
    thread_local Late late;
    warmUp();
  }).join();
}

CASE(exit_while_running) {
  warmUp();
  hold(0);
  usleep(20000);
  is("reaches exit", 1, 1, "no crash");
}

// The program never asks how its last kernel went. `pause` moves the exit
// through the making of the fault's message.
static void exitAfterFault(int pause) {
  warmUp();
  store<<<1, 1>>>(nullptr, 1);
  usleep(pause);
  is("reaches exit", 1, 1, "no crash");
}
CASE(exit_after_fault_0ms) { exitAfterFault(0); }
CASE(exit_after_fault_1ms) { exitAfterFault(1000); }
CASE(exit_after_fault_4ms) { exitAfterFault(4000); }

CASE(float_traps) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  warmUp();
  is("launches with floating-point traps on", 1, 1, "observed");
}

static void onStack(size_t bytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  OK(cudaFree(0));
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  OK(pthread_create(
      &thread, &attributes,
      [](void *) -> void * {
        warmUp();
        return nullptr;
      },
      nullptr));
  pthread_join(thread, nullptr);
  is("launches on a small stack", 1, 1, "observed");
}
CASE(stack_128k) { onStack(128 << 10); }
CASE(stack_48k) { onStack(48 << 10); }
