// The little that the solver needs of WebGPU, so that wgpu-native or a browser can stand behind it.
#pragma once

#include <spall/gpu.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spall {

/// Commands run in the order of the calls. A call that fails is remembered, and `status` reports it from then on.
class GpuDevice {
public:
    /// Zero is none.
    enum class Buffer : std::uint32_t {};
    enum class Pipeline : std::uint32_t {};
    enum class Bindings : std::uint32_t {};

    enum class Access : std::uint8_t { uniform, read, read_write };

    struct Description {
        std::string name;
        bool software = false;
        std::uint64_t largest_buffer = 0;      ///< In bytes, that a shader can bind.
        std::uint32_t largest_workgroup = 256; ///< Each of its threads needs 56 bytes of workgroup memory.
        bool can_wait = true;                  ///< For a read. A browser cannot.
    };
    struct Parameter {
        std::uint32_t binding = 0;
        Access access = Access::read_write;
    };
    struct Argument {
        std::uint32_t binding = 0;
        Buffer buffer{};
        std::uint64_t offset = 0, size = 0;
    };
    struct Read {
        Buffer buffer{};
        std::uint64_t offset = 0;
        std::span<std::byte> into;
    };
    /// Owns the memory that a read fills.
    struct Delivery {
        bool arrived = false;
    };
    struct Lap {
        std::string_view name;
        double seconds = 0;
    };

    virtual ~GpuDevice() = default;
    virtual const Description& description() const = 0;
    virtual Status status() const = 0;

    /// Filled with zeros. Failure, for lack of memory, leaves the device usable.
    virtual Result<Buffer> create_buffer(std::uint64_t bytes) = 0;
    virtual void destroy(Buffer buffer) = 0;
    /// Compiles `source` only if the device has not compiled an entry point of this name before.
    virtual Pipeline pipeline(std::string_view entry, std::string_view source,
                              std::span<const Parameter> parameters) = 0;
    virtual Bindings bind(Pipeline pipeline, std::span<const Argument> arguments) = 0;
    virtual void destroy(Bindings bindings) = 0;

    virtual void write(Buffer buffer, std::uint64_t offset, std::span<const std::byte> data) = 0;
    virtual void copy(Buffer from, Buffer to, std::uint64_t bytes) = 0;
    virtual void clear(Buffer buffer, std::uint64_t offset, std::uint64_t bytes) = 0;
    virtual void dispatch(Pipeline pipeline, Bindings bindings, std::uint32_t groups) = 0;
    virtual void dispatch_indirect(Pipeline pipeline, Bindings bindings, Buffer groups, std::uint64_t offset) = 0;
    virtual void submit() = 0;

    /// Submits, and begins to fetch. The memory must last until `finish_read`. Only a device that cannot wait has
    /// several reads under way.
    virtual void start_read(std::span<const Read> reads) = 0;
    /// Whether the oldest read can be finished. It is always so for a device that can wait.
    virtual bool read_arrived() { return true; }
    /// Fills the memory of the oldest read.
    virtual Status finish_read() = 0;

    /// The reads under way, of all the worlds on this device.
    std::deque<std::shared_ptr<Delivery>> deliveries;

    /// Times the dispatches from here to the next call. `name` must last; an empty one stops the timing.
    virtual void start_lap(std::string_view name) = 0;
    /// Waits for the laps so far, and forgets them. Empty if the device has no timer.
    virtual std::vector<Lap> take_laps() = 0;

    /// The handles behind a buffer, if they are native ones.
    virtual GpuPoseBuffer share(Buffer buffer) const = 0;
};

} // namespace spall
