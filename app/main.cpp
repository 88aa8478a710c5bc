#include <CLI/CLI.hpp>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/opening.h"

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

int run(int count, char** values) {
    cleanUpOnSignals();
    Arguments arguments;
    CLI::App program("Shapescope shows a model's graph, with the dtype and the shape of every tensor.", "shapescope");
    program.set_version_flag("--version", "shapescope " SHAPESCOPE_VERSION);
    program.footer(
        "Exit status: 0 if all went well; 1 if check found an error, or diff a difference; 2 for bad usage or "
        "unreadable input.");
    program.require_subcommand(0, 1);
    program.add_option("PATH", arguments.paths, "Models, or folders of models, to open in the window");
    program.add_flag("--compare", arguments.compares, "Show two models side by side");
    program.add_flag("--example", arguments.example, "Open a bundled example");
    program.add_option("--screenshot", arguments.screenshot, "Save a picture of the window at 1600x1000, and exit")
        ->type_name("OUT.png");
    CLI::App* info = program.add_subcommand("info", "Print a model's inputs, outputs, symbols, operators and cost");
    CLI::App* exporter = program.add_subcommand("export", "Write a model's graph as JSON, SVG, PNG or PDF");
    exporter
        ->add_option("-o,--output", arguments.output,
                     "A name ending in .json, .svg, .png or .pdf; - writes JSON to standard output")
        ->required()
        ->type_name("OUT");
    CLI::App* check = program.add_subcommand("check", "List what is wrong with a model, at the given sizes or at any");
    addCheckFlags(*check, arguments);
    CLI::App* why = program.add_subcommand("why", "Trace a dimension back to where it comes from");
    for (CLI::App* command : {info, exporter, check, why})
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
    for (CLI::App* command : {info, check, why, diff, scan}) command->add_flag("--json", arguments.json, "Print JSON");
    for (CLI::App* command : {&program, info, exporter, check, why, diff}) {
        addSizeFlags(*command, arguments);
        addPictureFlags(*command, arguments);
    }
    try {
        program.parse(count, values);
    } catch (const CLI::Success& done) {
        return program.exit(done);
    } catch (const CLI::ParseError& error) {
        printProblem(std::string(error.what()) + " (see --help)");
        return kBadInput;
    }

    arguments.request.sizes.graph = arguments.request.graph;
    const std::string subject = arguments.paths.size() == 1 ? arguments.paths.front() + ": " : "";
    try {
        if (info->parsed()) return runInfo(arguments);
        if (exporter->parsed()) return runExport(arguments);
        if (check->parsed()) return runCheck(arguments);
        if (why->parsed()) return runWhy(arguments);
        if (diff->parsed()) return runDiff(arguments);
        if (scan->parsed()) return runScan(arguments);
        if (arguments.compares && arguments.paths.size() != 2) throw Error("--compare takes two models");
        return program.count("--screenshot") > 0 ? runScreenshot(arguments) : runWindow(arguments);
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
    return shapescope::app::run(count, values);
}
