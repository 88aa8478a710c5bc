#include <CLI/CLI.hpp>

#include "app/allocator.h"
#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/temporary_folder.h"
#include "core/language/language_summary.h"
#include "core/layout/opening.h"
#include "core/platform/platform.h"

namespace shapescope::app {
namespace {

void addSizeFlags(CLI::App& command, Arguments& arguments) {
    OpenRequest& request = arguments.request;
    command.add_option("--set", request.sizes.sets, "Give a symbol a value, as in batch=2; repeatable")
        ->type_name("NAME=N")
        ->allow_extra_args(false);
    // One at a time, or CLI11 would take the brackets for a list of its own.
    command
        .add_option_function<std::string>(
            "--input", [&request](const std::string& text) { request.sizes.inputs.push_back(text); },
            "Give an input sizes (x=2x7, x=scalar, x=2x7:int64) or names (x=[batch,3,224,224]); repeatable")
        ->type_name("NAME=SIZES")
        ->trigger_on_parse();
    command.add_flag("--fixed", request.sizes.fixes, "Infer as if the given sizes were fixed in the file");
    command.add_option("--graph", request.graph, "The graph to show, if not the main one")->type_name("NAME");
}

void addDataFlag(CLI::App& command, Arguments& arguments) {
    command
        .add_option_function<std::string>(
            "--data", [&arguments](const std::string& path) { arguments.request.data.emplace_back(path); },
            "Measurements to put on the nodes: a profile, a table, or recorded tensors; repeatable")
        ->type_name("FILE")
        ->trigger_on_parse();
}

void addTableFlags(CLI::App& command, Arguments& arguments) {
    static const std::vector<std::string> kKinds{"tensors", "nodes",  "operators",
                                                 "blocks",  "dtypes", "weights"}; // as in TableKind
    command
        .add_option_function<std::string>(
            "--of",
            [&arguments](const std::string& text) {
                arguments.tableKind = static_cast<TableKind>(std::ranges::find(kKinds, text) - kKinds.begin());
            },
            "What its rows are; nodes if not given")
        ->check(CLI::IsMember(kKinds));
    command.add_flag("--values", arguments.byValue, "With --of weights: read them all, for NaN, zeros and outliers");
    command.add_option("--against", arguments.reference, "With --of weights: each one's error against this model")
        ->type_name("MODEL");
    command.add_flag("--json", arguments.json, "Print JSON Lines in place of CSV");
    addSizeFlags(command, arguments);
}

void addPictureFlags(CLI::App& command, Arguments& arguments) {
    static const std::vector<std::string> kColorNames{"op", "dtype", "dynamism", "memory", "flops"}; // as in ColorMode
    command.add_option("--scope", arguments.request.scope, "The block to show, as in encoder/layer.0")
        ->type_name("A/B");
    command
        .add_option_function<std::string>(
            "--expand",
            [&arguments](const std::string& text) {
                const Int levels = text == "all" ? kAllLevels : parseInt(text).value_or(-1);
                if (levels < 0)
                    throw CLI::ValidationError("--expand", "must be all or a number of levels, not " + text);
                arguments.request.expand = static_cast<int>(std::min<Int>(levels, kAllLevels));
            },
            "How many levels of blocks are open")
        ->type_name("all|N");
    command
        .add_option_function<std::string>(
            "--color",
            [&arguments](const std::string& text) {
                arguments.colorMode =
                    static_cast<ColorMode>(std::ranges::find(kColorNames, text) - kColorNames.begin());
            },
            "What the nodes' colours mean")
        ->check(CLI::IsMember(kColorNames));
    command
        .add_option_function<std::string>(
            "--theme", [&arguments](const std::string& text) { arguments.dark = text == "dark"; }, "Light or dark")
        ->check(CLI::IsMember({"light", "dark"}));
}

void addCheckFlags(CLI::App& command, Arguments& arguments) {
    static const std::vector<std::string> kSeverities{"note", "warning", "error"}; // as in Severity
    std::vector<std::string> rules;
    for (int id = 0; id < static_cast<int>(RuleId::Foreign); ++id) {
        rules.emplace_back(RuleName(static_cast<RuleId>(id)).name());
    }
    command
        .add_option("--require-dynamic", arguments.requiredDynamic,
                    "Fail unless this symbol is really free; repeatable")
        ->type_name("SYMBOL")
        ->allow_extra_args(false);
    command.add_flag("--values", arguments.byValue, "Read all weights too, for NaN, overflow, zeros and outliers");
    command.add_option("--target", arguments.target, "What a runtime takes: a file, or the name of a bundled one")
        ->type_name("FILE");
    command.add_option("--ignore", arguments.ignored, "Leave out the findings of this rule; repeatable")
        ->type_name("RULE")
        ->check(CLI::IsMember(rules).description(""))
        ->allow_extra_args(false);
    command
        .add_option_function<std::string>(
            "--fail-on",
            [&arguments](const std::string& text) {
                arguments.failOn = static_cast<Severity>(std::ranges::find(kSeverities, text) - kSeverities.begin());
            },
            "The least severity that gives exit status 1; error if not given")
        ->check(CLI::IsMember(kSeverities));
}

void addFitFlags(CLI::App& command, Arguments& arguments) {
    command.add_option("--budget", arguments.budget, "The memory that there is, as in \"8 GiB\"")
        ->required()
        ->type_name("BYTES");
    command.add_option("--across", arguments.across, "The symbol of the map's columns")->type_name("SYMBOL");
    command.add_option("--down", arguments.up, "The symbol of its rows")->type_name("SYMBOL");
    addSizeFlags(command, arguments);
}

void addSaveFlags(CLI::App& command, Arguments& arguments) {
    Edits& edits = arguments.edits;
    // One at a time, or CLI11 would take a name in brackets for a list.
    const auto addRepeated = [&](const char* flag, const char* type, const char* help, auto take) {
        command.add_option_function<std::string>(flag, take, help)->type_name(type)->trigger_on_parse();
    };
    const auto into = [](std::vector<std::string>& names) {
        return [&names](const std::string& name) { names.push_back(name); };
    };
    command.add_option("-o,--output", arguments.output, "The copy; external data goes beside it")
        ->required()
        ->type_name("OUT");
    command.add_flag("--shapes", edits.declaresShapes, "Declare every inferred type");
    addSizeFlags(command, arguments);
    command.get_option("--fixed")->description("Fix the given sizes, with constants for the shape arithmetic");
    command.remove_option(command.get_option("--graph"));
    addRepeated("--free", "SYMBOL", "Make this axis really dynamic; repeatable", into(edits.freed));
    addRepeated("--from", "VALUE", "Make this value an input; repeatable", into(edits.from));
    addRepeated("--to", "VALUE", "Make this value an output, in place of the old ones; repeatable", into(edits.to));
    command.add_option("--scope", edits.scope, "Keep only this block, as in encoder/layer.0")->type_name("A/B");
    addRepeated("--expose", "VALUE|all", "Make this value a further output; repeatable", into(edits.exposed));
    addRepeated("--rename", "OLD=NEW", "Rename an input, an output or a symbol; repeatable",
                [&edits](const std::string& text) {
                    const std::size_t at = text.rfind('=');
                    if (at == std::string::npos) throw CLI::ValidationError("--rename", "must look like OLD=NEW");
                    edits.renamed.emplace_back(text.substr(0, at), text.substr(at + 1));
                });
}

int run(int count, char** values) {
    platform::beforeInterruption(TemporaryFolder::removeAll); // what was unpacked, or half saved
    platform::keepOutputAsWritten();
    Arguments arguments;
    CLI::App program("Shapescope shows a model's graph, with the dtype and the shape of every tensor.", "shapescope");
    program.set_version_flag("--version", "shapescope " SHAPESCOPE_VERSION);
    program.footer(
        "Exit status: 0 if all went well; 1 if check found an error, diff a difference, or fit too little room; 2 "
        "for bad usage or unreadable input.");
    program.require_subcommand(0, 1);
    program.add_option("PATH", arguments.paths, "Models, or folders of models, to open in the window");
    program.add_flag("--compare", arguments.compares, "Show two models side by side");
    program.add_flag("--example", arguments.example, "Open a bundled example");
    CLI::Option* screenshot =
        program.add_option("--screenshot", arguments.screenshot, "Save a picture of the window, and exit")
            ->type_name("OUT.png");
    program.add_option("--size", arguments.screenshotSize, "The size of that picture; 1600x1000 if not given")
        ->type_name("WIDTHxHEIGHT")
        ->delimiter('x')
        ->check(CLI::Range(480, 8192).description(""))
        ->needs(screenshot);
    CLI::App* info = program.add_subcommand("info", "Print a model's inputs, outputs, symbols, operators and cost");
    CLI::App* exporter = program.add_subcommand("export", "Write a model's graph as JSON, SVG, PNG, PDF or a web page");
    exporter
        ->add_option("-o,--output", arguments.output,
                     "A name ending in .json, .svg, .png, .pdf or .html, or .csv for the weights; - writes JSON to "
                     "standard output")
        ->required()
        ->type_name("OUT");
    CLI::App* check = program.add_subcommand("check", "List what is wrong with a model, at the given sizes or at any");
    addCheckFlags(*check, arguments);
    CLI::App* why = program.add_subcommand("why", "Trace a dimension back to where it comes from");
    CLI::App* save = program.add_subcommand("save", "Write a copy of a model: fixed, freed, cut or with its shapes");
    addSaveFlags(*save, arguments);
    CLI::App* table = program.add_subcommand("table", "Print a table of a model's tensors, nodes, blocks or weights");
    addTableFlags(*table, arguments);
    CLI::App* fit =
        program.add_subcommand("fit", "Tell whether a model fits a budget of memory, and up to which sizes");
    addFitFlags(*fit, arguments);
    for (CLI::App* command : {info, fit})
        command->add_option("--cache-dtype", arguments.cacheDType, "Of the cache of a language model without a graph")
            ->check(CLI::IsMember(cacheDTypeNames()));
    for (CLI::App* command : {info, exporter, check, why, save, table, fit})
        command->add_option("PATH", arguments.paths, "A model, or its folder")
            ->required()
            ->expected(1)
            ->allow_extra_args(false);
    why->add_option("VALUE", arguments.value, "A tensor, or the node that makes it")->required();
    why->add_option("--axis", arguments.axis, "Only this axis; a negative one counts from the end")->type_name("N");
    CLI::App* diff = program.add_subcommand("diff", "Compare two models");
    diff->add_option("PATH", arguments.paths, "Two models, or their folders")->required()->expected(2);
    diff->add_flag("--values", arguments.byValue, "Compare weights by value too");
    CLI::App* scan =
        program.add_subcommand("scan", "Print a row for each model under a folder, and which are redundant");
    scan->add_option("DIR", arguments.paths, "A folder")->required()->expected(1);
    scan->add_option("--like", arguments.like, "Rank the models by their likeness to this one")->type_name("SAMPLE");
    scan->add_flag("--no-cache", arguments.skipsCache, "Neither use nor keep the results of other scans");
    for (CLI::App* command : {info, check, why, diff, scan, fit})
        command->add_flag("--json", arguments.json, "Print JSON");
    check->add_flag("--sarif", arguments.sarif, "Print SARIF, with files named from the current folder")
        ->excludes("--json");
    exporter->add_flag("--slide", arguments.isSlide, "Give a picture the shape of a slide, 16:9, and a title");
    for (CLI::App* command : {&program, exporter})
        command->add_option("--view", arguments.viewFile, "A saved view: its notes, sizes, open blocks and position")
            ->type_name("FILE");
    for (CLI::App* command : {&program, info, exporter, check, why, diff}) {
        addSizeFlags(*command, arguments);
        addPictureFlags(*command, arguments);
    }
    for (CLI::App* command : {&program, exporter, check, diff, table}) addDataFlag(*command, arguments);
    try {
        program.parse(count, values);
    } catch (const CLI::Success& done) {
        return program.exit(done);
    } catch (const CLI::ParseError& error) {
        printProblem(std::string(error.what()) + " (see --help)");
        return kBadInput;
    }

    arguments.request.sizes.graph = arguments.request.graph;
    std::string subject = arguments.viewFile + ": ";
    try {
        if (!arguments.viewFile.empty())
            arguments.request.view = std::make_shared<const ViewFile>(readViewFile(arguments.viewFile));
        subject = arguments.paths.size() == 1 ? arguments.paths.front() + ": " : "";
        if (info->parsed()) return runInfo(arguments);
        if (exporter->parsed()) return runExport(arguments);
        if (check->parsed()) return runCheck(arguments);
        if (why->parsed()) return runWhy(arguments);
        if (diff->parsed()) return runDiff(arguments);
        if (scan->parsed()) return runScan(arguments);
        if (save->parsed()) return runSave(arguments);
        if (table->parsed()) return runTable(arguments);
        if (fit->parsed()) return runFit(arguments);
        if (arguments.compares && arguments.paths.size() != 2) throw Error("--compare takes two models");
        return screenshot->count() > 0 ? runScreenshot(arguments) : runWindow(arguments);
    } catch (const std::bad_alloc&) {
        printProblem(subject + "there is not enough memory");
    } catch (const std::exception& error) {
        printProblem(subject + error.what());
    }
    finish(kBadInput);
}

} // namespace
} // namespace shapescope::app

int main(int count, char** values) { // NOLINT(bugprone-exception-escape): only a mistake in the options' setup can
    shapescope::app::preferLargePages();
    return shapescope::app::run(count, values);
}
