// Chooses the instruction sets that vector kernels are built for. Include it before any Highway header.
#pragma once

// Kernels keep vectors in structs, which scalable vectors forbid; the other omissions only save build time.
#ifndef HWY_DISABLED_TARGETS
#include <hwy/detect_compiler_arch.h>
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSSE3 | HWY_SSE4)
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
#endif
