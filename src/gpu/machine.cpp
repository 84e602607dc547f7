#include "gpu/machine.h"

#include "core/text.h"

namespace spall::gpu {
namespace {

/// WebGPU binds a uniform only at a multiple of this.
constexpr std::uint64_t argument_stride = 256;
constexpr std::uint64_t launch_bytes = 16;
/// Room for one record of any kind, which a binding must have.
constexpr std::uint64_t least_bytes = 8192;

} // namespace

Machine::Machine(std::shared_ptr<GpuDevice> device)
    : device_(std::move(device)), library_(solver_program(device_->description())) {}

Machine::~Machine() {
    device_->submit();
    forget_bindings();
    for (const Allocation& store : stores_) {
        if (store.bytes > 0) device_->destroy(store.buffer);
    }
}

Status Machine::start() {
    std::vector<Word> arguments((max_argument + 1) * argument_stride / sizeof(Word));
    for (Word value = 0; value <= max_argument; ++value) arguments[value * argument_stride / sizeof(Word)] = value;
    for (std::size_t i = 0; i < store_count; ++i) {
        const std::uint64_t size = Store(i) == Store::argument ? arguments.size() * sizeof(Word) : least_bytes;
        SPALL_TRY(reserve(Store(i), size, "a world"));
    }
    write<Word>(Store::argument, 0, arguments);
    // On a card, a kernel's first use must not hold up a frame. In software no one counts frames.
    if (!device_->description().software) {
        for (const std::string& name : library_.kernel_names()) compiled(name);
    }
    return device_->status();
}

Status Machine::reserve(Store store, std::uint64_t bytes, std::string_view what) {
    Allocation& held = stores_[std::size_t(store)];
    if (bytes <= held.bytes) return {};
    const std::uint64_t limit = device_->description().largest_buffer / 16 * 16;
    if (bytes > limit) {
        return Error{concat("there is no room on the GPU for ", what, ": they need a buffer of ", bytes >> 10U,
                            " KiB, and its largest is ", limit >> 10U, " KiB"),
                     ErrorKind::failed};
    }
    const std::uint64_t size =
        std::min((std::max(bytes + bytes / 256, held.bytes + held.bytes / 8) + 15) / 16 * 16, limit);
    const Result<GpuDevice::Buffer> larger = device_->create_buffer(size);
    if (!larger) return Error{concat(larger.error().message, " for ", what), larger.error().kind};
    forget_bindings();
    if (held.bytes > 0) {
        device_->copy(held.buffer, *larger, held.bytes);
        device_->submit();
        device_->destroy(held.buffer);
    }
    held = {*larger, size};
    return {};
}

Status Machine::read(std::initializer_list<GpuDevice::Read> reads) {
    device_->start_read({reads.begin(), reads.size()});
    return device_->finish_read();
}

void Machine::send_for(std::shared_ptr<GpuDevice::Delivery> delivery, std::initializer_list<GpuDevice::Read> reads) {
    device_->start_read({reads.begin(), reads.size()});
    device_->deliveries.push_back(std::move(delivery));
}

Status Machine::collect() {
    for (auto& due = device_->deliveries; !due.empty() && device_->read_arrived(); due.pop_front()) {
        due.front()->arrived = bool(device_->finish_read());
    }
    return device_->status();
}

void Machine::clear_atoms(Word first, Word end) {
    device_->clear(buffer(Store::atoms), std::uint64_t{first} * sizeof(Word),
                   std::uint64_t{end - first} * sizeof(Word));
}

void Machine::run(std::string_view kernel, Word threads, Word argument) {
    Kernel& found = compiled(kernel);
    if (timing_kernels_) device_->start_lap(kernel);
    device_->dispatch(found.pipeline, bindings(found, argument), (threads + group_size - 1) / group_size);
}

void Machine::run(std::string_view kernel, Over over, Word argument) {
    Kernel& found = compiled(kernel);
    if (timing_kernels_) device_->start_lap(kernel);
    device_->dispatch_indirect(found.pipeline, bindings(found, argument), buffer(Store::launches),
                               std::uint64_t(over) * launch_bytes);
}

Machine::Kernel& Machine::compiled(std::string_view name) {
    if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
    KernelSource source = library_.kernel(name);
    const GpuDevice::Pipeline pipeline = device_->pipeline(name, source.text, source.parameters);
    return kernels_[std::string(name)] = {pipeline, std::move(source.parameters)};
}

GpuDevice::Bindings Machine::bindings(Kernel& kernel, Word argument) {
    if (argument >= kernel.bindings.size()) kernel.bindings.resize(argument + 1);
    if (kernel.bindings[argument] != GpuDevice::Bindings{}) return kernel.bindings[argument];
    std::vector<GpuDevice::Argument> arguments;
    for (const GpuDevice::Parameter& parameter : kernel.parameters) {
        const auto store = Store(parameter.binding);
        GpuDevice::Argument given{parameter.binding, buffer(store), 0, bytes(store)};
        if (parameter.access == GpuDevice::Access::uniform) given.size = argument_stride;
        if (store == Store::argument) given.offset = argument * argument_stride;
        arguments.push_back(given);
    }
    return kernel.bindings[argument] = device_->bind(kernel.pipeline, arguments);
}

void Machine::forget_bindings() {
    for (auto& [name, kernel] : kernels_) {
        for (const GpuDevice::Bindings bound : kernel.bindings) {
            if (bound != GpuDevice::Bindings{}) device_->destroy(bound);
        }
        kernel.bindings.clear();
    }
}

} // namespace spall::gpu
