// How JavaScript calls the engine; web/src/engine.ts is the other side.
//
// A command takes a few numbers and some byte arrays, and answers with numbers, a text and arrays. Each side reads them
// in the order in which the other wrote them. Faults are thrown; see text/bad_input.h.
#pragma once

#include "player/scene_reader.h"

#include <any>
#include <memory>
#include <span>

#ifdef __wasm__
#define SPALL_EXPORT(name) extern "C" __attribute__((export_name(#name)))
#define SPALL_IMPORT(group, name) extern "C" __attribute__((import_module(#group), import_name(#name)))
#else // Compiled natively only to be linted.
#define SPALL_EXPORT(name) extern "C"
#define SPALL_IMPORT(group, name) extern "C"
#endif

namespace spall::web {

/// An id travels as one number: its generation times this, plus its index. Null is 0.
inline constexpr double index_range = 1U << 26U;

template <class Tag> double packed(Id<Tag> id) { return id.generation * index_range + id.index; }

std::uint32_t whole_number(double value, std::string_view name, std::uint32_t most = UINT32_MAX);

template <class AnyId> AnyId unpacked(double number) {
    return {whole_number(std::fmod(number, index_range), "an id"),
            whole_number(std::floor(number / index_range), "an id")};
}

/// Keeps an object for JavaScript until it is released, and returns its handle.
std::uint32_t keep(std::any object);
std::any& kept(std::uint32_t handle);

class Call {
public:
    Call(std::span<const double> numbers, std::vector<Bytes> inputs) : numbers_(numbers), inputs_(std::move(inputs)) {}

    bool has_number() const { return next_number_ < numbers_.size(); }
    double number() { return numbers_[next_number_++]; }
    bool boolean() { return number() != 0; }
    std::uint32_t whole(std::string_view name, std::uint32_t most = UINT32_MAX) {
        return whole_number(number(), name, most);
    }
    Vec3 vector() { return {number(), number(), number()}; }
    template <class AnyId> AnyId id() { return unpacked<AnyId>(number()); }
    /// What `keep` was given as a `std::shared_ptr<T>`.
    template <class T> const std::shared_ptr<T>& shared() {
        return std::any_cast<const std::shared_ptr<T>&>(kept(whole("a handle")));
    }
    template <class T> T& object() { return *shared<T>(); }

    bool has_input() const { return next_input_ < inputs_.size(); }
    std::span<const std::uint8_t> bytes() { return inputs_.at(next_input_++); }
    std::string_view text();
    template <class T> std::span<const T> array() {
        const auto given = bytes();
        return {reinterpret_cast<const T*>(given.data()), given.size() / sizeof(T)};
    }
    /// The next input, as JSON. It lasts as long as the call.
    Json options();

    template <class... Values> void put(const Values&... values) { (put_one(values), ...); }
    template <class Range> void put_list(const Range& values) {
        put(values.size());
        for (const auto& value : values) put(value);
    }
    template <class T> void put_handle(std::shared_ptr<T> object) { put(keep(std::move(object))); }
    void put_text(std::string text) { reply.text = std::move(text); }
    template <class T> void put_array(const std::vector<T>& values) {
        const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
        reply.arrays.emplace_back(first, first + values.size() * sizeof(T));
    }

    struct Reply {
        std::vector<double> numbers;
        std::string text;
        std::vector<Bytes> arrays;
    } reply;

private:
    template <class T>
        requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    void put_one(T value) {
        put_number(static_cast<double>(value));
    }
    template <class Tag> void put_one(Id<Tag> id) { put_number(packed(id)); }
    void put_one(Vec3 v);
    void put_one(Quat q);
    void put_one(const Pose& pose) { put(pose.position, pose.rotation); }
    void put_one(const Load& load) { put(load.force, load.torque, load.point, load.utilisation, load.bend); }
    void put_number(double value);

    std::span<const double> numbers_;
    std::vector<Bytes> inputs_;
    std::size_t next_number_ = 0, next_input_ = 0;
    std::unique_ptr<JsonDocument> document_;
};

/// Adds to the warnings in the reply to the present call.
void warn(std::span<const std::string> messages);

/// A reader for options that name no file.
SceneReader plain_reader();

void define(std::string_view name, void (*command)(Call&));

// Each defines the commands of one file.
void define_assets();
void define_bodies();
void define_damage();
void define_game();
void define_gpu();
void define_instances();
void define_joints();
void define_meshes();
void define_network();
void define_scenes();
void define_sound();
void define_stepping();
void define_stress();
void define_threads();
void define_vehicles();
void define_worlds();

} // namespace spall::web
