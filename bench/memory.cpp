#include "bench/registry.h"

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace spall::bench {
namespace {
std::atomic<std::uint64_t> allocations{0};
}

double resident_megabytes() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kilobytes = 0; word == "RssAnon:" && status >> kilobytes) return kilobytes / 1024;
    }
    return 0;
}

std::uint64_t allocation_count() { return allocations.load(std::memory_order_relaxed); }

} // namespace spall::bench

void* operator new(std::size_t size) {
    spall::bench::allocations.fetch_add(1, std::memory_order_relaxed);
    if (void* memory = std::malloc(size > 0 ? size : 1)) return memory;
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
