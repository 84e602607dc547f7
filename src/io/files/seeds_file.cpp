#include "io/files/seeds_file.h"

#include "io/files/line_reader.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

using Cells = std::vector<std::string>;

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

/// Without the blanks at its ends, and with a typographer's minus sign made plain.
std::string tidied(std::string cell) {
    for (const auto& [from, to] :
         {std::pair<std::string_view, const char*>{"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}}) {
        for (std::size_t at = 0; (at = cell.find(from, at)) != std::string::npos;) cell.replace(at, from.size(), to);
    }
    cell.erase(cell.find_last_not_of(" \t") + 1);
    return cell.erase(0, cell.find_first_not_of(" \t"));
}

/// Splits at any of `separators` outside quotes, as RFC 4180 does at commas. Empty cells at the end are dropped.
Cells split_cells(std::string_view line, std::string_view separators) {
    Cells cells(1);
    bool quoted = false;
    for (const char c : tidied(std::string(line))) {
        if (c == '"') {
            quoted = !quoted;
        } else if (!quoted && separators.find(c) != std::string_view::npos) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (std::string& cell : cells) cell = tidied(cell);
    // A run of blanks is one separator.
    if (separators.starts_with(' ')) std::erase(cells, "");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

bool looks_numeric(const std::string& cell) {
    if (const std::string word = lower_case(cell); word == "nan" || word == "inf" || word == "-inf") return true;
    return std::ranges::any_of(cell, is_decimal_digit) &&
           cell.find_first_not_of("0123456789+-.,eE") == std::string::npos &&
           is_decimal_digit(cell[cell.find_first_not_of("+-.,")]) && cell.front() != ',' && cell.back() != ',';
}

/// The separators that make a row of numbers of `line`; empty for a title or a header. Commas come last, since beside
/// any other separator they are decimal marks.
std::string_view separators_of(std::string_view line) {
    for (const std::string_view separators : {";", "\t", "|", " \t", ",", " \t,"}) {
        if (std::ranges::count_if(split_cells(line, separators), looks_numeric) >= 3) return separators;
    }
    return {};
}

/// A spreadsheet's error, such as "#DIV/0!" or "#NV", is a cell and no comment.
std::string_view without_comment(std::string_view line) {
    for (std::size_t at = 0; (at = line.find('#', at)) != std::string_view::npos; ++at) {
        const std::string cell(line.substr(at + 1, line.find_first_of(",;\t", at) - at - 1));
        const bool is_error =
            cell.size() > 1 && cell.find_first_of(" #abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
            !looks_numeric(cell) && std::ranges::count_if(split_cells(line, ",;\t"), looks_numeric) >= 2;
        if (!is_error) return line.substr(0, at);
    }
    return line;
}

/// Whether a heading such as "X", "x (m)" or "Position Y" names this axis.
bool names_axis(const std::string& heading, char axis) {
    std::string words = " " + lower_case(heading) + " ";
    std::ranges::replace_if(words, [](char c) { return c < 'a' || c > 'z'; }, ' ');
    return words.find({' ', axis, ' '}) != std::string::npos;
}

class SeedReader {
public:
    SeedReader(std::string_view text, const std::string& source) : lines_(text, source), source_(source) {}

    std::vector<Vec3> read() {
        std::vector<Vec3> seeds;
        while (lines_.next()) {
            const std::string_view line = without_comment(lines_.line());
            if (seeds.empty() && !find_columns(line)) continue;
            // Without a header, each line may be spaced in its own way.
            const std::string_view own = columns_ ? "" : separators_of(line);
            Cells cells = split_cells(line, own.empty() ? separators_ : own);
            if (cells.empty() || line == header_) continue;
            if (seeds.size() == input_limits::pieces)
                lines_.fail("more than the limit of ", input_limits::pieces, " seeds");
            seeds.push_back(point(std::move(cells)));
        }
        if (seeds.empty()) refuse(source_, ": there are no seeds in the file; give three numbers, X Y Z, on each line");
        if (!doubt_.empty() && !has_decimal_comma_ && separators_ != ";") throw Error{doubt_};
        return seeds;
    }

private:
    /// False until `line` is the first row of numbers. The line before that may be a header.
    bool find_columns(std::string_view line) {
        separators_ = separators_of(line);
        if (separators_.empty()) {
            const Cells cells = split_cells(line, " \t,;|");
            // A row with a slip in it is not a title.
            if (std::ranges::count_if(cells, looks_numeric) * 2 > std::ssize(cells)) {
                separators_ = line.find(';') != std::string_view::npos ? ";" : " \t,";
                return true;
            }
            if (!cells.empty()) header_ = line;
            return false;
        }
        const Cells headings = split_cells(header_, separators_);
        std::array<std::size_t, 3> columns{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto is_axis = [&](const std::string& heading) { return names_axis(heading, "xyz"[axis]); };
            if (std::ranges::count_if(headings, is_axis) != 1) return true;
            columns[axis] = std::ranges::find_if(headings, is_axis) - headings.begin();
        }
        if (columns[0] == columns[1] || columns[1] == columns[2]) return true;
        columns_ = columns;
        width_ = headings.size();
        return true;
    }

    Vec3 point(Cells cells) {
        if (!columns_)
            cells.erase(cells.begin(), std::ranges::find_if(cells, [](const auto& cell) { return !cell.empty(); }));
        const auto columns = columns_.value_or(std::array<std::size_t, 3>{0, 1, 2});
        if (cells.size() > width_ || cells.size() <= std::ranges::max(columns)) {
            lines_.fail("expected ", columns_ ? concat(width_, " columns") : "three numbers, X Y Z", ", not ",
                        cells.size(),
                        cells.size() > width_ ? "; head the columns x, y and z if there are others, and separate them "
                                                "by semicolons if numbers have decimal commas"
                                              : "");
        }
        return {number(cells[columns[0]]), number(cells[columns[1]]), number(cells[columns[2]])};
    }

    double number(std::string cell) {
        const std::size_t comma = cell.find(',');
        const bool has_point = cell.find('.') != std::string::npos;
        if (comma != std::string::npos && (has_point || has_decimal_point_ || cell.rfind(',') != comma))
            fail_marks(cell);
        if (has_point && (has_decimal_comma_ || !doubt_.empty())) fail_marks(cell);
        has_decimal_point_ |= has_point;
        if (comma == std::string::npos) return lines_.number(cell);

        const std::size_t first = cell.find_first_not_of("+-");
        const bool may_be_thousands = cell.size() - comma == 4 && comma - first - 1 < 3 && cell[first] != '0';
        has_decimal_comma_ |= !may_be_thousands;
        if (may_be_thousands && doubt_.empty()) {
            doubt_ = concat(lines_.place(), ": the comma in ", in_quotes(cell),
                            " may mark decimals or thousands; write decimals with a point, and thousands with no mark");
        }
        cell[comma] = '.';
        return lines_.number(cell);
    }

    [[noreturn]] void fail_marks(const std::string& cell) const {
        lines_.fail("with ", in_quotes(cell),
                    ", the numbers have more than one kind of mark; write decimals in one way, "
                    "and thousands with no mark");
    }

    LineReader lines_;
    const std::string& source_;
    std::string_view header_, separators_;
    std::optional<std::array<std::size_t, 3>> columns_; ///< Of x, y and z, if the header names them.
    std::size_t width_ = 3;
    bool has_decimal_point_ = false, has_decimal_comma_ = false;
    std::string doubt_; ///< The message for the first comma that could be either.
};

} // namespace

std::vector<Vec3> load_seeds(const std::filesystem::path& path, const LoadOptions& options) {
    const std::string text = to_plain_lines(as_text(read_input(path, options, input_limits::scene_bytes)));
    return SeedReader(text, to_text(path)).read();
}

} // namespace spall
