#include "commands.h"
#include "core/parallel.h"
#include "io/files/files.h"
#include "text/bad_input.h"
#include "text/json_writer.h"
#include "text/words.h"

#include <atomic>
#include <set>

namespace spall::app {

namespace fs = std::filesystem;

namespace {

struct Fractured {
    Bytes glb;
    JsonObject report;
    std::string summary;
    std::shared_ptr<const Asset> asset;
};

Fractured fracture_file(Job& job, const fs::path& path, ModelSetup setup) {
    const std::string source = to_text(path);
    Model model = value_of(load_model(path, job.load_options()));
    // A fractured GLB is cut afresh from its outer surface, since cutting is what was asked for.
    model.asset = nullptr;
    warn_of_idle_cutting(job, source, &model);
    Repairs repairs;
    setup.fracture.repairs = &repairs;
    const auto start = std::chrono::steady_clock::now();
    const auto asset = value_of(make_asset(model, setup), source);
    const std::chrono::duration<float, std::milli> taken = std::chrono::steady_clock::now() - start;

    double mass = 0, volume = 0;
    for (const Piece& piece : asset->pieces) {
        const double own = value_of(piece_mass(*asset, piece), source).mass;
        mass += own;
        volume += own / asset->materials[piece.material].density;
    }
    const std::string repaired = describe(repairs);
    Fractured made{value_of(encode_asset(*asset), source), {}, {}, asset};
    made.report.add("version", 1).add("piece_count", asset->pieces.size()).add("bond_count", asset->bonds.size());
    made.report.add("bonds_broken", 0).add("source_triangles", model.mesh.triangles.size()).add("volume", volume);
    made.report.add("mass", mass).add("repairs", repaired).add("fracture_ms", taken.count());
    made.summary = concat(source, ": ", counted(asset->pieces.size(), "piece"), " with ",
                          counted(asset->bonds.size(), "bond"), ", ", rounded(mass), " kg, cut in ",
                          rounded(taken.count() / 1000), " s", repaired.empty() ? "" : "; repairs: ", repaired, ".");
    return made;
}

Output report_output(const Options& options, const JsonObject& report) {
    const std::string text = indented(to_json(report), 2);
    return {options.report, {text.begin(), text.end()}};
}

void fracture_one(Job& job) {
    const Options& options = job.options;
    job.plan_outputs();
    Fractured made = fracture_file(job, options.inputs[0], job.model_setup());
    job.outputs.stage({options.output, std::move(made.glb)});
    if (!options.report.empty()) job.outputs.stage(report_output(options, made.report));
    if (!options.media.png.empty()) job.outputs.stage(value_of(draw_asset(options.media, *made.asset)));
    job.finish(made.summary);
}

/// Each model's own name with .glb, and a number where two share a name.
std::vector<fs::path> output_names(const Options& options) {
    std::vector<fs::path> names;
    std::set<std::string> taken;
    for (const fs::path& input : options.inputs) {
        const std::string stem = to_text(input.stem());
        std::string name = stem + ".glb";
        for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy) name = concat(stem, "-", copy, ".glb");
        names.push_back(options.output / to_path(name));
    }
    return names;
}

void fracture_many(Job& job) {
    const Options& options = job.options;
    std::error_code fault;
    if (!fs::is_directory(options.output, fault) &&
        (is_model_name(options.output) || is_standard_output(options.output) || fs::exists(options.output, fault))) {
        refuse(to_text(options.output), ": with several models, the output must be a folder");
    }
    check_data_name(options.report, "JSON", ".json");
    fs::create_directories(options.output, fault);
    if (fault) throw Error{concat(to_text(options.output), ": cannot be made: ", fault.message()), ErrorKind::failed};
    std::vector<fs::path> names = output_names(options);
    names.push_back(options.report);
    job.outputs.plan(names);

    const std::size_t count = options.inputs.size();
    std::vector<JsonObject> reports(count);
    std::vector<Status> outcomes(count);
    std::atomic<std::size_t> finished{0};
    const auto process = [&](std::size_t i) {
        Fractured made = fracture_file(job, options.inputs[i], count == 1 ? job.model_setup() : options.model);
        reports[i] = made.report.add("output", to_text(names[i]));
        job.console.note(made.summary);
        // It waits for the others, one of which may have yet to read the file in its place.
        job.outputs.stage({names[i], std::move(made.glb)});
        return Status{};
    };
    parallel_for(job.tasks.get(), count, 1, [&](std::size_t begin, std::size_t end, int /*worker*/) {
        for (std::size_t i = begin; i < end; ++i) {
            outcomes[i] = guarded<Status>([&] { return process(i); });
            job.console.progress("Cutting", static_cast<double>(++finished) / static_cast<double>(count));
        }
    });

    JsonObject models;
    std::vector<Error> errors;
    for (std::size_t i = 0; i < count; ++i) {
        if (!outcomes[i]) reports[i] = JsonObject().add("error", errors.emplace_back(outcomes[i].error()).message);
        models.add(to_text(names[i].filename()), reports[i].add("source", to_text(options.inputs[i])));
    }
    if (!options.report.empty())
        job.outputs.stage(report_output(options, JsonObject().add("version", 1).add("models", models)));
    job.outputs.commit();
    job.console.note("Wrote ", count - errors.size(), " of ", counted(count, "model"), " to ", to_text(options.output),
                     ".");
    if (errors.empty()) return;

    // The last one thrown decides the exit status, which is 2 only if the input alone was at fault.
    std::stable_partition(errors.begin(), errors.end(),
                          [](const Error& error) { return error.kind == ErrorKind::bad_input; });
    if (errors.size() < count) job.console.show_warnings();
    for (std::size_t i = 0; i + 1 < errors.size(); ++i) job.console.complain(errors[i].message);
    throw errors.back();
}

} // namespace

void fracture_command(Job& job) {
    const Options& options = job.options;
    std::error_code fault;
    const bool to_folder =
        options.inputs.size() > 1 || !options.output.has_filename() || fs::is_directory(options.output, fault);
    if (to_folder) {
        if (!options.media.png.empty()) refuse("--png: it draws one model, so the output cannot be a folder");
        fracture_many(job);
    } else {
        fracture_one(job);
    }
}

} // namespace spall::app
