// One world's buffers on a device, and the kernels that run on them, by name.
#pragma once

#include "core/lists.h"
#include "core/try.h"
#include "gpu/layout.h"
#include "gpu/shader_library.h"

#include <map>
#include <memory>

namespace spall::gpu {

class Machine {
public:
    explicit Machine(std::shared_ptr<GpuDevice> device);
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;
    ~Machine();

    /// Makes the buffers, at their least sizes, and compiles the kernels.
    Status start();

    GpuDevice& device() const { return *device_; }
    GpuDevice::Buffer buffer(Store store) const { return stores_[std::size_t(store)].buffer; }
    std::uint64_t bytes(Store store) const { return stores_[std::size_t(store)].bytes; }
    std::uint64_t total_bytes() const { return sum_of(stores_, &Allocation::bytes); }

    /// Grows the buffer if need be. It keeps its contents, and the new part is zero. `what` names them in an error.
    Status reserve(Store store, std::uint64_t bytes, std::string_view what);

    template <class T> void write(Store store, std::size_t first, std::span<const T> items) {
        device_->write(buffer(store), first * sizeof(T), std::as_bytes(items));
    }
    template <class T> GpuDevice::Read reading(Store store, std::size_t first, std::span<T> items) const {
        return {buffer(store), first * sizeof(T), std::as_writable_bytes(items)};
    }
    bool can_wait() const { return device_->description().can_wait; }
    /// Only if the device can wait.
    Status read(std::initializer_list<GpuDevice::Read> reads);
    /// `collect` finishes it.
    void send_for(std::shared_ptr<GpuDevice::Delivery> delivery, std::initializer_list<GpuDevice::Read> reads);
    Status collect();
    void clear_atoms(Word first, Word end);

    /// `argument` is at most `max_argument`.
    void run(std::string_view kernel, Word threads, Word argument = 0);
    /// With the size that the kernel `plan` last gave to `over`.
    void run(std::string_view kernel, Over over, Word argument = 0);

    /// From now on, each dispatch is a lap of the device's timer.
    void time_kernels() { timing_kernels_ = true; }

private:
    struct Allocation {
        GpuDevice::Buffer buffer{};
        std::uint64_t bytes = 0;
    };
    struct Kernel {
        GpuDevice::Pipeline pipeline{};
        std::vector<GpuDevice::Parameter> parameters;
        std::vector<GpuDevice::Bindings> bindings; ///< By argument.
    };

    Kernel& compiled(std::string_view name);
    GpuDevice::Bindings bindings(Kernel& kernel, Word argument);
    void forget_bindings();

    std::shared_ptr<GpuDevice> device_;
    ShaderLibrary library_;
    std::array<Allocation, store_count> stores_;
    std::map<std::string, Kernel, std::less<>> kernels_;
    bool timing_kernels_ = false;
};

} // namespace spall::gpu
