#include "engine.h"

#include <cstring>
#include <map>

namespace spall::godot {
namespace {

using Lookup = void (*(*)(const char*))();
Lookup lookup;
void* library;

/// A function of the interface, by its name. Each use of the macro looks it up once.
#define SPALL_GODOT(name, ...)                                                                                         \
    [] {                                                                                                               \
        static const auto function = reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(lookup(name));                  \
        return function;                                                                                               \
    }()

struct CallError {
    std::int32_t code = 0, argument = 0, expected = 0;
};

/// A String, a StringName or a packed array, outside any Variant.
struct Bare {
    explicit Bare(Type of) : type(of) {}
    Bare(const Bare&) = delete;
    Bare& operator=(const Bare&) = delete;
    ~Bare() {
        using Destroy = void (*)(void*);
        SPALL_GODOT("variant_get_ptr_destructor", Destroy(Type))(type)(this);
    }

    /// Of a packed array, to write to or only to read.
    void* first_item(bool to_write) {
        static const auto indexers = [] {
            std::map<std::pair<Type, bool>, void* (*)(void*, std::int64_t)> found;
            for (const auto& [of, word] : std::map<Type, std::string>{{Type::bytes, "byte"},
                                                                      {Type::int32s, "int32"},
                                                                      {Type::float32s, "float32"},
                                                                      {Type::vector2s, "vector2"},
                                                                      {Type::vector3s, "vector3"},
                                                                      {Type::colours, "color"}}) {
                for (const bool writes : {false, true}) {
                    const std::string name = "packed_" + word + "_array_operator_index" + (writes ? "" : "_const");
                    found[{of, writes}] = reinterpret_cast<void* (*)(void*, std::int64_t)>(lookup(name.c_str()));
                }
            }
            return found;
        }();
        return indexers.at({type, to_write})(this, 0);
    }

    std::array<std::uint64_t, 2> opaque{};
    Type type;
};

struct Name : Bare {
    explicit Name(const char* text) : Bare(Type{21}) {
        SPALL_GODOT("string_name_new_with_latin1_chars", void(void*, const char*, bool))(this, text, false);
    }
};

Variant call_method(const Variant& self, const char* method, const Variant* argument) {
    Variant result;
    CallError error;
    const Name name(method);
    SPALL_GODOT("variant_call", void(const void*, const void*, const Variant**, std::int64_t, void*, CallError*))
    (&self, &name, &argument, argument != nullptr ? 1 : 0, &result, &error);
    if (error.code != 0) throw std::invalid_argument("an argument is not an array");
    return result;
}

using Print = void(const char*, const char*, const char*, std::int32_t, bool);

void run_method(void* method, void* /*instance*/, const Variant* const* arguments, std::int64_t count, Variant* result,
                CallError* error) {
    *error = {};
    try {
        std::vector<Variant> given;
        for (std::int64_t i = 0; i < count; ++i) given.push_back(*arguments[i]);
        *result = reinterpret_cast<Variant (*)(Arguments)>(method)(given);
    } catch (const std::exception& exception) {
        SPALL_GODOT("print_error", Print)(exception.what(), "Spall", "", 0, true);
    }
}

constexpr const char* class_name = "SpallNative";
constexpr std::int32_t scene_level = 2;

void start(void* /*data*/, std::int32_t level) {
    if (level != scene_level) return;
    const struct {
        bool is_virtual = false, is_abstract = true, is_exposed = true, is_runtime = false;
        std::array<void*, 19> icon_and_callbacks{};
    } info;
    const Name name(class_name), parent("Object");
    SPALL_GODOT("classdb_register_extension_class4", void(void*, const void*, const void*, const void*))
    (library, &name, &parent, &info);
    define_assets();
    define_stress();
    define_worlds();
}

void stop(void* /*data*/, std::int32_t level) {
    if (level != scene_level) return;
    const Name name(class_name);
    SPALL_GODOT("classdb_unregister_extension_class", void(void*, const void*))(library, &name);
}

} // namespace

Variant::Variant(Type type, void* value) {
    using Convert = void (*)(void*, void*);
    SPALL_GODOT("get_variant_from_type_constructor", Convert(Type))(type)(this, value);
}

Variant::Variant(const char* text) {
    Bare string(Type::string);
    SPALL_GODOT("string_new_with_utf8_chars", void(void*, const char*))(&string, text);
    *this = Variant(Type::string, &string);
}

Variant::Variant(const Variant& other) { SPALL_GODOT("variant_new_copy", void(void*, const void*))(this, &other); }

Variant& Variant::operator=(Variant other) noexcept {
    opaque_.swap(other.opaque_);
    return *this;
}

Variant::~Variant() { SPALL_GODOT("variant_destroy", void(void*))(this); }

Variant Variant::empty(Type type) {
    Variant made;
    CallError error;
    SPALL_GODOT("variant_construct", void(Type, void*, const void*, std::int32_t, CallError*))
    (type, &made, nullptr, 0, &error);
    return made;
}

Variant Variant::array(const std::vector<Variant>& items) {
    Variant made = empty(Type::array);
    made.resize(items.size());
    bool valid = false, outside = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
        SPALL_GODOT("variant_set_indexed", void(void*, std::int64_t, const void*, bool*, bool*))
        (&made, std::int64_t(i), &items[i], &valid, &outside);
    }
    return made;
}

Variant Variant::dictionary(std::initializer_list<std::pair<Variant, Variant>> entries) {
    Variant made = empty(Type::dictionary);
    for (const auto& [key, value] : entries) made.set(key, value);
    return made;
}

Variant Variant::packed(Type type, const void* items, std::size_t count, std::size_t item_bytes) {
    Variant sized = empty(type);
    if (count == 0) return sized;
    sized.resize(count);
    Bare list(type);
    sized.read(type, &list);
    std::memcpy(list.first_item(true), items, count * item_bytes);
    return {type, &list};
}

void Variant::set(const Variant& key, const Variant& value) {
    bool valid = false;
    SPALL_GODOT("variant_set_keyed", void(void*, const void*, const void*, bool*))(this, &key, &value, &valid);
}

Type Variant::type() const { return SPALL_GODOT("variant_get_type", Type(const void*))(this); }
std::size_t Variant::size() const { return std::size_t(call_method(*this, "size", nullptr).as<std::int64_t>()); }

void Variant::resize(std::size_t size) {
    const Variant wanted = std::int64_t(size);
    if (call_method(*this, "resize", &wanted).as<std::int64_t>() != 0) throw std::bad_alloc();
}

void Variant::read(Type wanted, void* value) const {
    if (type() != wanted) {
        throw std::invalid_argument("an argument has Variant.Type " + std::to_string(int(type())) + ", not " +
                                    std::to_string(int(wanted)));
    }
    using Convert = void (*)(void*, const void*);
    SPALL_GODOT("get_variant_to_type_constructor", Convert(Type))(wanted)(value, this);
}

void Variant::read_packed(Type wanted, void* items, std::size_t bytes) const {
    Bare list(wanted);
    read(wanted, &list);
    std::memcpy(items, list.first_item(false), bytes);
}

std::string Variant::text() const {
    Bare string(Type::string);
    read(Type::string, &string);
    const auto encode = SPALL_GODOT("string_to_utf8_chars", std::int64_t(const void*, char*, std::int64_t));
    std::string text(std::size_t(encode(&string, nullptr, 0)), 0);
    encode(&string, text.data(), std::int64_t(text.size()));
    return text;
}

std::vector<Variant> Variant::elements() const {
    std::vector<Variant> items(size());
    bool valid = false, outside = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
        SPALL_GODOT("variant_get_indexed", void(const void*, std::int64_t, void*, bool*, bool*))
        (this, std::int64_t(i), &items[i], &valid, &outside);
    }
    return items;
}

void define(const char* name, Variant (*method)(Arguments)) {
    constexpr std::uint32_t nil_is_any_type = 1U << 17U, static_and_variadic = 32 | 16 | 1;
    const Name owner(class_name), own(name), none("");
    const Bare no_hint(Type::string);
    const struct {
        Type type;
        const void *name, *class_name;
        std::uint32_t hint;
        const void* hint_text;
        std::uint32_t usage;
    } result{Type::nil, &none, &none, 0, &no_hint, nil_is_any_type};
    const struct {
        const void* name;
        Variant (*data)(Arguments);
        decltype(&run_method) call;
        void* typed_call;
        std::uint32_t flags;
        bool returns;
        const void* result;
        std::array<std::uint64_t, 5> no_declared_arguments;
    } info{&own, method, run_method, nullptr, static_and_variadic, true, &result, {}};
    SPALL_GODOT("classdb_register_extension_class_method", void(void*, const void*, const void*))(library, &owner,
                                                                                                  &info);
}

void print_warning(const char* message) { SPALL_GODOT("print_warning", Print)(message, "Spall", "", 0, true); }

struct Initialisation {
    std::int32_t level;
    void* data;
    void (*start)(void*, std::int32_t);
    void (*stop)(void*, std::int32_t);
};

extern "C"
#ifdef _WIN32
    __declspec(dllexport)
#endif
    bool spall_godot_start(Lookup given_lookup, void* given_library, Initialisation* initialisation) {
    lookup = given_lookup;
    library = given_library;
    *initialisation = {scene_level, nullptr, start, stop};
    return true;
}

} // namespace spall::godot
