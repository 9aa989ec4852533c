// RUN: ptx-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'ptx.gnag' is not an attribute of the ptx dialect}}
func.func @misspelt() attributes {ptx.gnag = #ptx.gang<width = 4, chunk = 4>} { return }

// -----

// expected-error @+1 {{'ptx.gang' must be a #ptx.gang, but is array<i32: 4, 0>}}
func.func @untyped() attributes {ptx.stage = #ptx.stage<gang>, ptx.gang = array<i32: 4, 0>} {
  return
}

// -----

// expected-error @+1 {{'ptx.stage' must be a #ptx.stage, but is "gang"}}
func.func @stage_as_text() attributes {ptx.stage = "gang"} { return }

// -----

// expected-error @+1 {{a chunk must be a power of two from 2 to 4, but is 0}}
func.func @empty_chunk() attributes {ptx.gang = #ptx.gang<width = 4, chunk = 0>} { return }

// -----

// expected-error @+1 {{a gang's width must be a power of two up to 256, but is 24}}
func.func @odd_width() attributes {ptx.gang = #ptx.gang<width = 24, chunk = 8>} { return }

// -----

// expected-error @+1 {{a block has at most 1024 threads, but this one has 2048}}
func.func @large_block() attributes {ptx.block = #ptx.block<64, 0, 32>} { return }

// -----

func.func @odd_multiple() attributes {
    // expected-error @+1 {{a multiple must be a power of two, but is 12}}
    ptx.known_params = #ptx.known_params<multiples = [4, 12], values = []>} { return }

// -----

func.func @missing_constant() attributes {
    // expected-error @+1 {{there are 2 offsets, but 1 values}}
    ptx.known_constants = #ptx.known_constants<offsets = [0, 4], values = [1]>} { return }

// -----

func.func @unordered_constants() attributes {
    // expected-error @+1 {{the offsets must be in increasing order}}
    ptx.known_constants = #ptx.known_constants<offsets = [4, 0], values = [1, 2]>} { return }

// -----

// expected-error @+1 {{a format has 20 words, but this one has 1}}
#short = #ptx.known_texture<reference = false, offset = 0, format = [1]>

// -----

// expected-error @+1 {{'ptx.local_bytes' must be an i64 that is not negative, but is -4}}
func.func @negative_size() attributes {ptx.local_bytes = -4} { return }

// -----

// expected-error @+1 {{'ptx.statistics' must be a count for each optimisation}}
func.func @few_counts() attributes {ptx.statistics = array<i64: 1>} { return }

// -----

// expected-error @+1 {{'ptx.target' belongs on a module, not on 'func.func'}}
func.func @misplaced() attributes {ptx.target = #ptx.target<cpu = "native">} { return }

// -----

func.func @odd_alignment(%address: i64) {
  // expected-error @+1 {{'ptx.alignment' must be an i64 that is a power of two up to 256}}
  %0 = ptx.load weak global [%address] {ptx.alignment = 0} : i64, i32
  return
}

// -----

// expected-error @+1 {{'ptx.gang' exists only from stage 'gang', but the function is at 'thread'}}
func.func @too_early() attributes {ptx.gang = #ptx.gang<width = 4, chunk = 4>} { return }
