// Records of the ground's acceleration: PEER's AT2, and columns of numbers as a spreadsheet saves them.
#include "core/lists.h"
#include "io/files/files.h"
#include "io/files/line_reader.h"
#include "text/limits.h"
#include "text/words.h"

#include <spall/quake.h>

#include <algorithm>

namespace spall {
namespace {

using Words = std::vector<std::string>;

bool is_number(const std::string& word) { return to_number(word).has_value(); }

/// Between semicolons or tabs, a comma is a decimal one.
Words cells_of(std::string line) {
    const bool has_decimal_commas =
        line.find_first_of(";\t") != std::string::npos && line.find('.') == std::string::npos;
    std::ranges::replace(line, ',', has_decimal_commas ? '.' : ' ');
    std::ranges::replace_if(line, [](char c) { return c == ';' || c == '"' || c == '='; }, ' ');
    // Fortran's fixed widths leave no space before a minus sign.
    for (std::size_t i = 1; i < line.size(); ++i) {
        if (line[i] == '-' && line[i - 1] >= '0' && line[i - 1] <= '9') line.insert(i, 1, ' ');
    }
    LineReader words(line, {}, '#');
    return words.next() ? Words(words.words().begin(), words.words().end()) : Words{};
}

std::optional<double> unit_named_in(const std::string& header) {
    const auto has = [&](std::string_view part) { return header.find(part) != std::string::npos; };
    if (has("mm/s")) return 0.001;
    if (has("cm/s") || has("(gal") || has("[gal")) return 0.01;
    if (has("m/s")) return 1;
    if (has("(g)") || has("[g]") || has("_g") || has("units of g")) return standard_gravity;
    return std::nullopt;
}

/// After three lines of title come "NPTS= 4000, DT= .0050 SEC", or the older "4000 .0050 NPTS, DT", and the values.
void read_peer(LineReader& lines, const std::string& header, Vec3 direction, GroundMotion& motion) {
    if (header.find("acceleration") == std::string::npos &&
        (header.find("velocity") != std::string::npos || header.find("displacement") != std::string::npos))
        lines.fail("this is a record of velocity or displacement; give the AT2 file, of acceleration");
    Words sizes = cells_of(std::string(lines.line()));
    std::erase_if(sizes, std::not_fn(is_number));
    if (sizes.size() < 2 || !(lines.number(sizes[1]) > 0)) lines.fail("expected NPTS, and a DT above 0");
    const double count = lines.number(sizes[0]), interval = lines.number(sizes[1]);
    // The last line may be filled up with zeros.
    while (double(motion.samples.size()) < count && lines.next()) {
        for (const std::string& cell : cells_of(std::string(lines.line()))) {
            const auto index = double(motion.samples.size());
            if (index < count) motion.samples.push_back({index * interval, direction * lines.number(cell)});
        }
    }
    if (double(motion.samples.size()) < count)
        lines.fail("the record ends after ", motion.samples.size(), " values, but NPTS is ", count);
}

void read_columns(LineReader& lines, std::optional<Vec3> direction, GroundMotion& motion) {
    const std::size_t width = cells_of(std::string(lines.line())).size();
    if (width != 2 && width != 4)
        lines.fail("expected a time in seconds and an acceleration, or a time and the accelerations along x, y and z");
    if (width == 4 && direction) lines.fail("the record has three components, so it takes no direction");
    double start = 0;
    do {
        const Words cells = cells_of(std::string(lines.line()));
        if (cells.empty()) continue;
        if (cells.size() != width) lines.fail("expected ", width, " numbers, as in the first row");
        const std::vector<double> row = mapped(cells, [&](const std::string& cell) { return lines.number(cell); });
        if (motion.samples.empty()) start = row[0];
        if (!motion.samples.empty() && row[0] - start <= motion.samples.back().time)
            lines.fail("the time must be later than the last row's");
        motion.samples.push_back(
            {row[0] - start, width == 2 ? direction.value_or(Vec3{1, 0, 0}) * row[1] : Vec3{row[1], row[2], row[3]}});
    } while (lines.next());
}

} // namespace

Result<GroundMotion> load_ground_motion(const std::filesystem::path& path, const RecordOptions& record,
                                        const LoadOptions& options) {
    return guarded<Result<GroundMotion>>([&] {
        const std::string text = to_plain_lines(as_text(read_input(path, options, input_limits::scene_bytes)));
        const auto direction = record.direction == Vec3{} ? std::nullopt : std::optional(normalized(record.direction));
        LineReader lines(text, to_text(path));
        GroundMotion motion;
        std::string header;
        while (motion.samples.empty() && lines.next()) {
            const std::string line = lower_case(lines.line());
            const Words cells = cells_of(line);
            if (std::ranges::count(cells, "npts") > 0) {
                read_peer(lines, header, direction.value_or(Vec3{1, 0, 0}), motion);
                if (!unit_named_in(header)) header = "(g)";
            } else if (!cells.empty() && std::ranges::all_of(cells, is_number)) {
                read_columns(lines, direction, motion);
            } else {
                header += line;
            }
        }
        if (motion.samples.size() < 2)
            refuse(to_text(path), ": it holds no record of acceleration, as CSV or PEER AT2");
        const std::optional<double> unit = record.unit ? record.unit : unit_named_in(header);
        if (!unit)
            refuse(to_text(path), ": its header names no unit, such as \"(g)\" or \"(m/s2)\", so give the \"unit\"");
        for (GroundMotion::Sample& sample : motion.samples) sample.acceleration *= *unit;
        return motion;
    });
}

} // namespace spall
