// The device interface on wgpu-native.
#include "core/lists.h"
#include "core/pool.h"
#include "core/text.h"
#include "core/try.h"
#include "gpu/device.h"
#include "gpu/native_context.h"

#include <bit>
#include <map>
#include <utility>

namespace spall {
namespace {

/// Gives out small numbers for objects, from 1.
template <class Key, class Object> struct Table {
    Key add(Object object) {
        const std::uint32_t place = pool.take();
        pool[place] = std::move(object);
        return Key(place + 1);
    }
    Object take(Key key) {
        pool.release(std::uint32_t(key) - 1);
        return (*this)[key];
    }
    const Object& operator[](Key key) const { return pool[std::uint32_t(key) - 1]; }

    Pool<Object> pool;
};

WGPUBindGroupLayoutEntry layout_entry(const GpuDevice::Parameter& parameter) {
    constexpr std::array by_access{WGPUBufferBindingType_Uniform, WGPUBufferBindingType_ReadOnlyStorage,
                                   WGPUBufferBindingType_Storage};
    return {.binding = parameter.binding,
            .visibility = WGPUShaderStage_Compute,
            .buffer = {.type = by_access[std::size_t(parameter.access)]}};
}

class NativeDevice final : public GpuDevice {
public:
    explicit NativeDevice(std::shared_ptr<NativeContext> context)
        : context_(std::move(context)), device_(context_->device),
          description_{context_->name, context_->software, context_->largest_buffer(),
                       std::bit_floor(std::min({context_->limits.maxComputeInvocationsPerWorkgroup,
                                                context_->limits.maxComputeWorkgroupSizeX,
                                                context_->limits.maxComputeWorkgroupStorageSize / 56}))} {}

    ~NativeDevice() override {
        submit();
        if (staging_ != nullptr) wgpuBufferRelease(staging_);
        if (timer_ != nullptr) wgpuQuerySetRelease(timer_);
    }

    const Description& description() const override { return description_; }
    Status status() const override { return context_->status(); }

    Result<Buffer> create_buffer(std::uint64_t bytes) override {
        constexpr WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform | WGPUBufferUsage_Indirect |
                                          WGPUBufferUsage_Vertex | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst |
                                          WGPUBufferUsage_QueryResolve;
        SPALL_TRY_ASSIGN(WGPUBuffer buffer, allocate(bytes, usage));
        return buffers_.add(buffer);
    }

    void destroy(Buffer buffer) override { wgpuBufferRelease(buffers_.take(buffer)); }
    void destroy(Bindings bindings) override { wgpuBindGroupRelease(bindings_.take(bindings)); }

    Pipeline pipeline(std::string_view entry, std::string_view source, std::span<const Parameter> parameters) override {
        Pipeline& known = by_entry_[std::string(entry)];
        if (known != Pipeline{}) return known;
        BindLayout layout = context_->bind_layout(mapped(parameters, layout_entry));
        Kernel kernel = context_->kernel(context_->shader(source, entry), entry, std::array{layout.get()});
        return known = pipelines_.add({std::move(kernel), std::move(layout)});
    }

    Bindings bind(Pipeline pipeline, std::span<const Argument> arguments) override {
        const auto entries = mapped(arguments, [&](const Argument& given) -> WGPUBindGroupEntry {
            return {
                .binding = given.binding, .buffer = buffers_[given.buffer], .offset = given.offset, .size = given.size};
        });
        const WGPUBindGroupDescriptor descriptor{
            .layout = pipelines_[pipeline].layout.get(), .entryCount = entries.size(), .entries = entries.data()};
        return bindings_.add(wgpuDeviceCreateBindGroup(device_, &descriptor));
    }

    void write(Buffer buffer, std::uint64_t offset, std::span<const std::byte> data) override {
        // The queue would put the write ahead of commands that are still being recorded.
        if (encoder_ != nullptr) submit();
        if (!status() || data.empty()) return;
        wgpuQueueWriteBuffer(context_->queue, buffers_[buffer], offset, data.data(), data.size());
    }

    void copy(Buffer from, Buffer to, std::uint64_t bytes) override {
        wgpuCommandEncoderCopyBufferToBuffer(encoder(), buffers_[from], 0, buffers_[to], 0, bytes);
    }

    void clear(Buffer buffer, std::uint64_t offset, std::uint64_t bytes) override {
        if (bytes > 0) wgpuCommandEncoderClearBuffer(encoder(), buffers_[buffer], offset, bytes);
    }

    void dispatch(Pipeline pipeline, Bindings bindings, std::uint32_t groups) override {
        wgpuComputePassEncoderDispatchWorkgroups(pass(pipeline, bindings), groups, 1, 1);
    }

    void dispatch_indirect(Pipeline pipeline, Bindings bindings, Buffer groups, std::uint64_t offset) override {
        wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass(pipeline, bindings), buffers_[groups], offset);
    }

    void submit() override {
        WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder(), nullptr);
        // wgpu-native ends the process if it is handed commands that failed, or a device that is lost.
        if (status()) last_submission_ = wgpuQueueSubmitForIndex(context_->queue, 1, &commands);
        wgpuCommandBufferRelease(commands);
        wgpuCommandEncoderRelease(std::exchange(encoder_, nullptr));
    }

    void start_read(std::span<const Read> reads) override {
        const std::uint64_t total = sum_of(reads, [](const Read& read) { return read.into.size(); });
        if (total == 0 || !reserve_staging(total)) return;
        std::uint64_t at = 0;
        for (const Read& read : reads) {
            if (read.into.empty()) continue;
            wgpuCommandEncoderCopyBufferToBuffer(encoder(), buffers_[read.buffer], read.offset, staging_, at,
                                                 read.into.size());
            at += read.into.size();
        }
        submit();
        if (!status()) return;
        reads_.assign(reads.begin(), reads.end());
        read_bytes_ = total;
        read_submission_ = last_submission_;
        context_->map_for_reading(staging_, total);
    }

    Status finish_read() override {
        if (reads_.empty()) return status();
        wgpuDevicePoll(device_, 1, &read_submission_);
        if (status()) {
            const auto* bytes = static_cast<const std::byte*>(wgpuBufferGetConstMappedRange(staging_, 0, read_bytes_));
            for (const Read& read : reads_) {
                std::copy_n(bytes, read.into.size(), read.into.begin());
                bytes += read.into.size();
            }
            wgpuBufferUnmap(staging_);
        }
        reads_.clear();
        return status();
    }

    void start_lap(std::string_view name) override {
        if (!context_->has_timer) return;
        end_pass();
        lap_ = name;
        if (timer_ != nullptr) return;
        const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = 2 * max_timed_passes};
        timer_ = wgpuDeviceCreateQuerySet(device_, &descriptor);
    }

    std::vector<Lap> take_laps() override {
        std::vector<Lap> laps = std::exchange(laps_, {});
        if (laps.empty()) return laps;
        std::vector<std::uint64_t> ticks(2 * laps.size());
        const Result<Buffer> resolved = create_buffer(ticks.size() * sizeof(std::uint64_t));
        if (!resolved) return {};
        wgpuCommandEncoderResolveQuerySet(encoder(), timer_, 0, std::uint32_t(ticks.size()), buffers_[*resolved], 0);
        const Read read{*resolved, 0, std::as_writable_bytes(std::span(ticks))};
        start_read({&read, 1});
        const Status fetched = finish_read();
        destroy(*resolved);
        if (!fetched) return {};
        const double period = 1e-9 * wgpuQueueGetTimestampPeriod(context_->queue);
        for (std::size_t i = 0; i < laps.size(); ++i)
            laps[i].seconds = double(ticks[2 * i + 1] - ticks[2 * i]) * period;
        return laps;
    }

    GpuPoseBuffer share(Buffer buffer) const override {
        return {context_->instance, context_->adapter, device_, buffers_[buffer]};
    }

private:
    static constexpr std::uint32_t max_timed_passes = 1024;

    struct Compiled {
        Kernel kernel;
        BindLayout layout;
    };

    Result<WGPUBuffer> allocate(std::uint64_t bytes, WGPUBufferUsage usage) {
        SPALL_TRY(status());
        wgpuDevicePushErrorScope(device_, WGPUErrorFilter_OutOfMemory);
        const WGPUBufferDescriptor descriptor{.usage = usage, .size = bytes};
        WGPUBuffer buffer = wgpuDeviceCreateBuffer(device_, &descriptor);
        bool full = false;
        wgpuDevicePopErrorScope(device_,
                                {.mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView, void* flag,
                                                void*) { *static_cast<bool*>(flag) = type != WGPUErrorType_NoError; },
                                 .userdata1 = &full});
        if (!full) return buffer;
        wgpuBufferRelease(buffer);
        return Error{concat("the GPU has no memory left for a buffer of ", bytes >> 20U, " MiB"), ErrorKind::failed};
    }

    /// A new staging buffer takes milliseconds to map for the first time, so one is kept.
    bool reserve_staging(std::uint64_t bytes) {
        if (bytes <= staging_bytes_) return true;
        const std::uint64_t size = std::max(bytes, std::min(std::bit_ceil(bytes), description_.largest_buffer));
        const Result<WGPUBuffer> larger = allocate(size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
        if (!larger) {
            context_->fail(larger.error().message);
            return false;
        }
        if (staging_ != nullptr) wgpuBufferRelease(staging_);
        staging_ = *larger;
        staging_bytes_ = size;
        return true;
    }

    void end_pass() {
        if (pass_ == nullptr) return;
        wgpuComputePassEncoderEnd(pass_);
        wgpuComputePassEncoderRelease(std::exchange(pass_, nullptr));
    }

    WGPUCommandEncoder encoder() {
        end_pass();
        if (encoder_ == nullptr) encoder_ = wgpuDeviceCreateCommandEncoder(device_, nullptr);
        return encoder_;
    }

    WGPUComputePassEncoder pass(Pipeline pipeline, Bindings bindings) {
        if (pass_ == nullptr) {
            const auto first = std::uint32_t(2 * laps_.size());
            const WGPUComputePassTimestampWrites writes{timer_, first, first + 1};
            const bool timed = !lap_.empty() && laps_.size() < max_timed_passes;
            if (timed) laps_.push_back({lap_});
            const WGPUComputePassDescriptor descriptor{.timestampWrites = timed ? &writes : nullptr};
            pass_ = wgpuCommandEncoderBeginComputePass(encoder(), &descriptor);
        }
        wgpuComputePassEncoderSetPipeline(pass_, pipelines_[pipeline].kernel.get());
        wgpuComputePassEncoderSetBindGroup(pass_, 0, bindings_[bindings], 0, nullptr);
        return pass_;
    }

    std::shared_ptr<NativeContext> context_;
    WGPUDevice device_;
    Description description_;
    Table<Buffer, WGPUBuffer> buffers_;
    Table<Pipeline, Compiled> pipelines_;
    std::map<std::string, Pipeline> by_entry_;
    Table<Bindings, WGPUBindGroup> bindings_;
    WGPUCommandEncoder encoder_ = nullptr;
    WGPUComputePassEncoder pass_ = nullptr;
    WGPUBuffer staging_ = nullptr;
    std::uint64_t staging_bytes_ = 0, read_bytes_ = 0;
    WGPUSubmissionIndex last_submission_ = 0, read_submission_ = 0;
    std::vector<Read> reads_;
    WGPUQuerySet timer_ = nullptr;
    std::string_view lap_;
    std::vector<Lap> laps_;
};

} // namespace

std::shared_ptr<GpuDevice> make_native_device(std::shared_ptr<NativeContext> context) {
    return std::make_shared<NativeDevice>(std::move(context));
}

Result<std::shared_ptr<GpuDevice>> open_gpu() {
    SPALL_TRY_ASSIGN(auto context, NativeContext::open());
    return make_native_device(std::move(context));
}

std::string gpu_name(const GpuDevice& device) { return device.description().name; }

} // namespace spall
