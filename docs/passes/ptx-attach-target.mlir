// FLAGS: --ptx-attach-target=cpu=haswell
// The module records the CPU.
module {
}
