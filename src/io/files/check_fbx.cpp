// assimp sizes its arrays by the counts that an FBX file claims, and walks its models without a bound. This reads the
// file's outline first, and unpacks nothing.
#include "io/files/format_checks.h"
#include "io/files/mesh_assembly.h"
#include "io/text/bad_input.h"
#include "io/text/limits.h"
#include "io/text/words.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace spall {
namespace {

constexpr std::string_view binary_fbx_mark = "Kaydara FBX Binary";
/// Deflate cannot do better.
constexpr std::uint64_t best_compression = 1032;

/// Adds up what the records of either spelling ask for. Its faults name no place: the readers add that.
class FbxCensus {
public:
    void begin_record(std::string_view name, std::size_t depth) {
        if (depth >= input_limits::nesting)
            refuse("records are nested over the limit of ", input_limits::nesting, " deep");
        count_value();
        if (depth == 0) section_ = name;
        // Text puts an array's numbers into a record of their own.
        if (name != "a") record_ = name;
        depth_ = depth;
        ids_ = 0;
    }

    void count_value() {
        if (++values_ > input_limits::values)
            refuse("the file has over the limit of ", input_limits::values, " values");
    }

    bool wants_ids() const {
        return depth_ == 1 &&
               ((section_ == "Objects" && record_ == "Model") || (section_ == "Connections" && record_ == "C"));
    }

    /// A model starts with its id, and a connection with those of a child and its parent.
    void add_id(std::int64_t id) {
        if (!wants_ids()) return;
        if (record_ == "Model" && ids_ == 0) models_.try_emplace(id);
        if (record_ == "C" && ids_ == 1) connections_.emplace_back(previous_id_, id);
        previous_id_ = id;
        ++ids_;
    }

    void add_array(std::uint64_t count, std::uint64_t item_size) {
        if (count > input_limits::file_bytes || (unpacked_ += count * item_size) > input_limits::file_bytes) {
            refuse("with ", in_quotes(record_), " of ", count, " numbers, the file's arrays pass the limit of ",
                   input_limits::file_bytes >> 20U, " MiB");
        }
        // assimp makes a vertex of each corner.
        if (record_ == "Vertices") check_mesh_size(points_ += count / 3, 0, in_quotes(record_));
        if (record_ == "PolygonVertexIndex") check_mesh_size(corners_ += count, 0, in_quotes(record_));
    }

    /// A model with several parents is made once for each path to it, so a few dozen can stand for billions.
    void check_models(const std::string& source) {
        models_.try_emplace(0); // The root.
        for (const auto& [child, parent] : connections_) {
            if (!models_.contains(child) || !models_.contains(parent)) continue;
            models_[parent].children.push_back(child);
            ++models_[child].parents_left;
        }
        std::vector<Node*> ready;
        for (auto& [id, model] : models_) {
            if (model.parents_left == 0) ready.push_back(&model), model.copies = 1;
        }
        std::size_t copies = 0;
        for (std::size_t next = 0; next < ready.size(); ++next) {
            const Node& parent = *ready[next];
            if ((copies += parent.copies) > input_limits::fbx_models)
                refuse(source, ": Connections: they make over the limit of ", input_limits::fbx_models, " models");
            if (parent.depth > input_limits::fbx_model_depth)
                refuse(source, ": Connections: models are nested over the limit of ", input_limits::fbx_model_depth,
                       " deep");
            for (const std::int64_t id : parent.children) {
                Node& child = models_[id];
                child.copies = std::min(child.copies + parent.copies, input_limits::fbx_models + 1);
                child.depth = std::max(child.depth, parent.depth + 1);
                if (--child.parents_left == 0) ready.push_back(&child);
            }
        }
        if (ready.size() < models_.size()) refuse(source, ": Connections: a model is its own ancestor");
    }

private:
    struct Node {
        std::vector<std::int64_t> children;
        std::size_t parents_left = 0, copies = 0, depth = 0;
    };

    std::string_view section_, record_;
    std::size_t depth_ = 0, ids_ = 0, values_ = 0;
    std::int64_t previous_id_ = 0;
    std::uint64_t unpacked_ = 0, points_ = 0, corners_ = 0;
    std::map<std::int64_t, Node> models_;
    std::vector<std::pair<std::int64_t, std::int64_t>> connections_;
};

class BinaryFbx {
public:
    BinaryFbx(std::string_view bytes, FbxCensus& census) : bytes_(bytes), census_(census) {}

    void read() {
        constexpr std::size_t version_offset = 23, first_wide_version = 7500;
        take(version_offset);
        word_size_ = number(4) >= first_wide_version ? 8 : 4;
        while (at_ < bytes_.size() && read_record(bytes_.size(), 0)) {}
    }
    std::string place() const { return concat("byte ", at_); }

private:
    std::string_view take(std::uint64_t size) {
        if (size > bytes_.size() - at_) refuse("the file is cut short");
        at_ += size;
        return bytes_.substr(at_ - size, size);
    }

    std::uint64_t number(std::size_t size) {
        std::uint64_t value = 0;
        unsigned shift = 0;
        for (const char byte : take(size)) value |= std::uint64_t{static_cast<std::uint8_t>(byte)} << shift, shift += 8;
        return value;
    }

    /// False for the empty record that ends a list.
    bool read_record(std::uint64_t parent_end, std::size_t depth) {
        const std::uint64_t end = number(word_size_);
        if (end == 0) return false;
        if (end > bytes_.size()) refuse("the file is cut short");
        const std::uint64_t values = number(word_size_);
        take(word_size_);
        census_.begin_record(take(number(1)), depth);
        for (std::uint64_t i = 0; i < values; ++i) read_value();
        const std::size_t empty_record = 3 * word_size_ + 1;
        while (at_ + empty_record < end && read_record(end, depth + 1)) {}
        if (at_ > end || end > parent_end) refuse("a record runs past its end");
        at_ = end;
        return true;
    }

    void read_value() {
        census_.count_value();
        switch (take(1)[0]) {
        case 'C': take(1); break;
        case 'Y': take(2); break;
        case 'I':
        case 'F': take(4); break;
        case 'D': take(8); break;
        case 'L': census_.add_id(static_cast<std::int64_t>(number(8))); break;
        case 'R':
        case 'S': take(number(4)); break;
        case 'b':
        case 'c': read_array(1); break;
        case 'i':
        case 'f': read_array(4); break;
        case 'l':
        case 'd': read_array(8); break;
        default: refuse("a value is of no known type");
        }
    }

    void read_array(std::uint64_t item_size) {
        const std::uint64_t count = number(4), is_packed = number(4), stored = number(4);
        census_.add_array(count, item_size);
        if (count * item_size > stored * (is_packed != 0 ? best_compression : 1))
            refuse("an array promises ", count, " numbers, which its ", stored, " bytes cannot hold");
        take(stored);
    }

    std::string_view bytes_;
    FbxCensus& census_;
    std::size_t at_ = 0, word_size_ = 4;
};

class TextFbx {
public:
    TextFbx(std::string_view text, FbxCensus& census) : text_(text), census_(census) {}

    void read() {
        while (at_ < text_.size()) {
            const char next = text_[at_];
            if (next == ';') {
                skip_to("\n");
            } else if (next == '"') {
                ++at_;
                skip_to("\"");
                ++at_;
                census_.count_value();
            } else if (next == '{' || next == '}') {
                ++at_;
                next == '{' ? open() : close();
            } else if (word_ends.find(next) != std::string_view::npos) {
                ++at_;
            } else {
                read_word();
            }
        }
        if (depth_ > 0) refuse("the file is cut short");
    }
    std::string place() const { return concat("line ", 1 + std::ranges::count(text_.substr(0, at_), '\n')); }

private:
    static constexpr std::string_view word_ends = " \t\n\f,:;{}\"";

    void skip_to(std::string_view any) { at_ = std::min(text_.find_first_of(any, at_), text_.size()); }

    void open() {
        if (++depth_ > input_limits::nesting) census_.begin_record("", depth_);
    }

    void close() {
        if (promised_ > held_) refuse("an array promises ", promised_, " numbers, and holds ", held_);
        promised_ = 0;
        depth_ -= depth_ > 0 ? 1 : 0;
    }

    void read_word() {
        const std::size_t start = at_;
        skip_to(word_ends);
        const std::string_view word = text_.substr(start, at_ - start);
        const std::size_t after = text_.find_first_not_of(" \t", at_);
        if (after < text_.size() && text_[after] == ':') return census_.begin_record(word, depth_);
        census_.count_value();
        ++held_;
        const char* end = word.data() + word.size();
        if (word[0] == '*') {
            if (std::from_chars(word.data() + 1, end, promised_).ec != std::errc{})
                refuse(in_quotes(word), " is not the length of an array");
            census_.add_array(promised_, sizeof(double));
            held_ = 0;
        } else if (std::int64_t id = 0;
                   census_.wants_ids() && std::from_chars(word.data(), end, id).ec == std::errc{}) {
            census_.add_id(id);
        }
    }

    std::string_view text_;
    FbxCensus& census_;
    std::size_t at_ = 0, depth_ = 0;
    std::uint64_t promised_ = 0, held_ = 0; ///< Of the array that is being read.
};

template <class Reader> void take_census(std::string_view contents, const std::string& source) {
    FbxCensus census;
    Reader reader(contents, census);
    try {
        reader.read();
    } catch (const Error& fault) {
        refuse(source, ": ", reader.place(), ": ", fault.message);
    }
    census.check_models(source);
}

} // namespace

std::string checked_fbx(std::string_view bytes, const std::string& source) {
    if (bytes.starts_with(binary_fbx_mark)) {
        take_census<BinaryFbx>(bytes, source);
        return std::string(bytes);
    }
    std::string text = to_plain_lines(bytes);
    take_census<TextFbx>(text, source);
    return text;
}

} // namespace spall
