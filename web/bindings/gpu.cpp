// The GPU back end, on the device of web/src/gpu-device.ts.
#include "stage.h"

#include "gpu/backend.h"
#include "gpu/shader_library.h"

// Each takes the number of a DeviceLink first. Sizes and offsets are doubles, which hold more than 32 bits.
SPALL_IMPORT(gpu, create_buffer) std::uint32_t link_create_buffer(std::uint32_t link, double bytes);
SPALL_IMPORT(gpu, destroy) void link_destroy(std::uint32_t link, std::uint32_t object);
SPALL_IMPORT(gpu, pipeline)
std::uint32_t link_pipeline(std::uint32_t link, const char* entry, std::size_t entry_size, const char* source,
                            std::size_t source_size, const void* parameters, std::size_t count);
SPALL_IMPORT(gpu, bind)
std::uint32_t link_bind(std::uint32_t link, std::uint32_t pipeline, const void* arguments, std::size_t count);
SPALL_IMPORT(gpu, write)
void link_write(std::uint32_t link, std::uint32_t buffer, double offset, const void* data, std::size_t size);
SPALL_IMPORT(gpu, copy) void link_copy(std::uint32_t link, std::uint32_t from, std::uint32_t to, double bytes);
SPALL_IMPORT(gpu, clear) void link_clear(std::uint32_t link, std::uint32_t buffer, double offset, double bytes);
SPALL_IMPORT(gpu, dispatch)
void link_dispatch(std::uint32_t link, std::uint32_t pipeline, std::uint32_t bindings, std::uint32_t groups);
SPALL_IMPORT(gpu, dispatch_indirect)
void link_dispatch_indirect(std::uint32_t link, std::uint32_t pipeline, std::uint32_t bindings, std::uint32_t groups,
                            double offset);
SPALL_IMPORT(gpu, submit) void link_submit(std::uint32_t link);
SPALL_IMPORT(gpu, start_read) void link_start_read(std::uint32_t link, const void* reads, std::size_t count);
SPALL_IMPORT(gpu, read_arrived) bool link_read_arrived(std::uint32_t link);
SPALL_IMPORT(gpu, finish_read) void link_finish_read(std::uint32_t link);
SPALL_IMPORT(gpu, failure) std::size_t link_failure(std::uint32_t link, char* message, std::size_t room);
SPALL_IMPORT(gpu, close) void link_close(std::uint32_t link);

namespace spall {

Result<std::shared_ptr<GpuDevice>> open_gpu() {
    return Error{"in a browser, the page opens the device", ErrorKind::unavailable};
}

namespace web {
namespace {

std::string& fetched_text() {
    static std::string text;
    return text;
}

template <class Handle> std::uint32_t raw(Handle handle) { return static_cast<std::uint32_t>(handle); }
template <class... Values> std::array<double, sizeof...(Values)> row(Values... values) {
    return {static_cast<double>(values)...};
}

class BrowserDevice final : public GpuDevice {
public:
    BrowserDevice(std::uint32_t link, Description description) : link_(link), description_(std::move(description)) {}
    BrowserDevice(const BrowserDevice&) = delete;
    BrowserDevice& operator=(const BrowserDevice&) = delete;
    ~BrowserDevice() override { link_close(link_); }

    const Description& description() const override { return description_; }
    Status status() const override {
        std::array<char, 1000> message;
        const std::size_t size = link_failure(link_, message.data(), message.size());
        return size == 0 ? Status{} : Error{std::string(message.data(), size), ErrorKind::failed};
    }

    Result<Buffer> create_buffer(std::uint64_t bytes) override {
        const std::uint32_t buffer = link_create_buffer(link_, static_cast<double>(bytes));
        if (buffer == 0) return Error{"the GPU gave no buffer", ErrorKind::failed};
        return Buffer{buffer};
    }
    void destroy(Buffer buffer) override { link_destroy(link_, raw(buffer)); }
    void destroy(Bindings bindings) override { link_destroy(link_, raw(bindings)); }

    Pipeline pipeline(std::string_view entry, std::string_view source, std::span<const Parameter> parameters) override {
        std::vector<std::array<double, 2>> rows;
        for (const Parameter& each : parameters) rows.push_back(row(each.binding, each.access));
        return Pipeline{
            link_pipeline(link_, entry.data(), entry.size(), source.data(), source.size(), rows.data(), rows.size())};
    }
    Bindings bind(Pipeline pipeline, std::span<const Argument> arguments) override {
        std::vector<std::array<double, 4>> rows;
        for (const Argument& each : arguments) rows.push_back(row(each.binding, each.buffer, each.offset, each.size));
        return Bindings{link_bind(link_, raw(pipeline), rows.data(), rows.size())};
    }

    void write(Buffer buffer, std::uint64_t offset, std::span<const std::byte> data) override {
        link_write(link_, raw(buffer), static_cast<double>(offset), data.data(), data.size());
    }
    void copy(Buffer from, Buffer to, std::uint64_t bytes) override {
        link_copy(link_, raw(from), raw(to), static_cast<double>(bytes));
    }
    void clear(Buffer buffer, std::uint64_t offset, std::uint64_t bytes) override {
        link_clear(link_, raw(buffer), static_cast<double>(offset), static_cast<double>(bytes));
    }
    void dispatch(Pipeline pipeline, Bindings bindings, std::uint32_t groups) override {
        if (groups > 0) link_dispatch(link_, raw(pipeline), raw(bindings), groups);
    }
    void dispatch_indirect(Pipeline pipeline, Bindings bindings, Buffer groups, std::uint64_t offset) override {
        link_dispatch_indirect(link_, raw(pipeline), raw(bindings), raw(groups), static_cast<double>(offset));
    }
    void submit() override { link_submit(link_); }

    void start_read(std::span<const Read> reads) override {
        std::vector<std::array<double, 4>> rows;
        for (const Read& read : reads)
            rows.push_back(
                row(read.buffer, read.offset, reinterpret_cast<std::uintptr_t>(read.into.data()), read.into.size()));
        link_start_read(link_, rows.data(), rows.size());
    }
    bool read_arrived() override { return link_read_arrived(link_); }
    Status finish_read() override {
        link_finish_read(link_);
        return status();
    }

    void start_lap(std::string_view /*name*/) override {}
    std::vector<Lap> take_laps() override { return {}; }
    GpuPoseBuffer share(Buffer /*buffer*/) const override { return {}; }

private:
    std::uint32_t link_;
    Description description_;
};

/// Null for a CPU world.
gpu::GpuBackend* gpu_of(Call& call) { return dynamic_cast<gpu::GpuBackend*>(call.object<Stage>().backend.get()); }

} // namespace

std::shared_ptr<Backend> read_gpu_backend(Call& call) {
    const std::uint32_t link = call.whole("the device");
    if (link == 0) return nullptr;
    GpuDevice::Description description{.name = "WebGPU"};
    description.largest_buffer = static_cast<std::uint64_t>(call.number());
    description.software = call.boolean();
    description.can_wait = false;
    return value_of(make_gpu_backend(std::make_shared<BrowserDevice>(link, std::move(description))));
}

void define_gpu() {
    define("gpu.set_text", [](Call& call) { fetched_text() = call.text(); });
    define("gpu.backed_up", [](Call& call) { call.put(gpu_of(call)->is_backed_up()); });
    define("gpu.request", [](Call& call) { gpu_of(call)->request_state(); });
    define("gpu.receive", [](Call& call) { gpu_of(call)->receive(); });
    define("gpu.read_interval", [](Call& call) {
        gpu::GpuBackend* backend = gpu_of(call);
        const std::uint32_t steps = call.whole("readbackInterval", INT32_MAX);
        if (backend != nullptr) backend->set_read_interval(steps);
    });
    define("gpu.poses", [](Call& call) {
        gpu::GpuBackend& backend = *gpu_of(call);
        const std::size_t count = value_of(backend.share_poses()).count;
        call.put(backend.pose_buffer(), count);
    });
}

} // namespace web
} // namespace spall

std::string_view spall::gpu::solver_text() { return web::fetched_text(); }
