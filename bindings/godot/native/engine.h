// The little of Godot's extension interface that Spall uses, which is stable from Godot 4.4. It is for builds of
// single precision.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace spall::godot {

/// Godot's numbers for them.
enum class Type : std::int32_t {
    nil = 0,
    boolean = 1,
    integer = 2,
    real = 3,
    string = 4,
    vector3 = 9,
    vector4i = 13,
    transform = 18,
    dictionary = 27,
    array = 28,
    bytes = 29,
    int32s = 30,
    float32s = 32,
    vector2s = 35,
    vector3s = 36,
    colours = 37,
};

using Vector2 = std::array<float, 2>;
using Vector3 = std::array<float, 3>;
using Colour = std::array<float, 4>;
using Vector4i = std::array<std::uint32_t, 4>;
struct Transform {
    std::array<Vector3, 3> rows;
    Vector3 origin;
};

template <class T> inline constexpr Type type_of = Type::nil;
template <> inline constexpr Type type_of<bool> = Type::boolean;
template <> inline constexpr Type type_of<std::int64_t> = Type::integer;
template <> inline constexpr Type type_of<double> = Type::real;
template <> inline constexpr Type type_of<Vector3> = Type::vector3;
template <> inline constexpr Type type_of<Vector4i> = Type::vector4i;
template <> inline constexpr Type type_of<Transform> = Type::transform;

/// Of the packed array that holds them.
template <class T> inline constexpr Type list_type_of = Type::nil;
template <> inline constexpr Type list_type_of<std::uint8_t> = Type::bytes;
template <> inline constexpr Type list_type_of<std::uint32_t> = Type::int32s;
template <> inline constexpr Type list_type_of<float> = Type::float32s;
template <> inline constexpr Type list_type_of<Vector2> = Type::vector2s;
template <> inline constexpr Type list_type_of<Vector3> = Type::vector3s;
template <> inline constexpr Type list_type_of<Colour> = Type::colours;

/// Reading one as the wrong type throws.
class Variant {
public:
    Variant() = default;
    template <class T>
        requires(type_of<T> != Type::nil)
    Variant(T value) : Variant(type_of<T>, &value) {}
    Variant(const char* text);
    template <class T>
        requires(list_type_of<T> != Type::nil)
    Variant(const std::vector<T>& items) : Variant(packed(list_type_of<T>, items.data(), items.size(), sizeof(T))) {}
    Variant(const Variant& other);
    Variant& operator=(Variant other) noexcept;
    ~Variant();

    static Variant array(const std::vector<Variant>& items = {});
    static Variant dictionary(std::initializer_list<std::pair<Variant, Variant>> entries = {});
    void set(const Variant& key, const Variant& value);

    template <class T> T as() const {
        T value;
        read(type_of<T>, &value);
        return value;
    }
    std::string text() const;
    /// Nil is an empty one.
    template <class T> std::vector<T> list() const {
        std::vector<T> items(type() == Type::nil ? 0 : size());
        if (!items.empty()) read_packed(list_type_of<T>, items.data(), items.size() * sizeof(T));
        return items;
    }
    std::vector<Variant> elements() const;

private:
    Variant(Type type, void* value);
    static Variant empty(Type type);
    static Variant packed(Type type, const void* items, std::size_t count, std::size_t item_bytes);
    Type type() const;
    std::size_t size() const;
    void resize(std::size_t size);
    void read(Type wanted, void* value) const;
    void read_packed(Type wanted, void* items, std::size_t bytes) const;

    std::array<std::uint64_t, 3> opaque_{}; ///< All zeros is nil.
};

using Arguments = const std::vector<Variant>&;

/// Adds a static method to the class SpallNative. What it throws is printed as an error, and it then returns null.
void define(const char* name, Variant (*method)(Arguments));
void print_warning(const char* message);

// Each defines the methods of one file.
void define_assets();
void define_stress();
void define_worlds();

} // namespace spall::godot
