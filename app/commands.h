#pragma once

#include <string>
#include <vector>

#include <array>
#include "core/edit/edits.h"
#include "core/layout/cost_tables.h"
#include "ui/state/view.h"

namespace shapescope::app {

inline constexpr int kFound = 1; ///< a finding, or a difference
inline constexpr int kBadInput = 2;

/// The command line, parsed.
struct Arguments {
    std::vector<std::string> paths;
    OpenRequest request;
    std::optional<ColorMode> colorMode;
    std::optional<bool> dark;
    std::string output;   ///< of export and save
    Edits edits;          ///< of save, but for the sizes
    std::string viewFile; ///< of the window and export
    std::string screenshot;
    std::array<int, 2> screenshotSize{1600, 1000};
    std::vector<std::string> requiredDynamic; ///< of check
    std::vector<std::string> ignored;
    Severity failOn = Severity::Error;
    std::string value; ///< of why
    MaybeInt axis;
    bool byValue = false;   ///< of diff, check and table
    std::string target;     ///< of check
    std::string reference;  ///< of table
    std::string cacheDType; ///< of info and fit
    std::string budget;     ///< of fit
    std::string across;
    std::string up;
    std::string like; ///< of scan
    TableKind tableKind = TableKind::Nodes;
    bool skipsCache = false;
    bool compares = false; ///< of the window
    bool json = false;
    bool sarif = false;   ///< of check
    bool isSlide = false; ///< of export
    bool example = false;

    /// `options`, with what the flags say about painting.
    ViewOptions painting(ViewOptions options) const;
};

// Each returns the exit status, or throws Error about its one path.
int runInfo(const Arguments& arguments);
int runExport(const Arguments& arguments);
int runCheck(const Arguments& arguments);
int runWhy(const Arguments& arguments);
int runDiff(const Arguments& arguments);
int runScan(const Arguments& arguments);
int runSave(const Arguments& arguments);
int runTable(const Arguments& arguments);
int runFit(const Arguments& arguments);
int runWindow(const Arguments& arguments);
int runScreenshot(const Arguments& arguments);

/// Opens a model, and says on standard error if part of it could not be read.
SizedDocument openAndWarn(const std::string& path, const Arguments& arguments);
void warnOfDamage(const Document& document);

/// Unknown if the flags name none. Throws Error if they do, for a model whose graph decides it.
DType cacheDTypeFor(const Document& document, const Arguments& arguments);

struct MeasuredDocument : SizedDocument {
    std::shared_ptr<const Measurements> measurements; ///< null without files
};

/// The same, with the sizes of the measured run wherever the flags give none.
MeasuredDocument openMeasured(const std::string& path, const Arguments& arguments,
                              const std::vector<std::filesystem::path>& files, BodyTimes bodies = BodyTimes::Included);

/// Makes the Qt application, which then lives until the process ends. `headless` needs no display.
void startQt(bool headless);

/// Throws Error if standard output is full or closed.
void printOut(std::string_view text);
/// One line on standard error.
void printProblem(std::string_view text);

/// Ends the process without freeing a model piece by piece, which for a large one takes a noticeable time.
[[noreturn]] void finish(int status);

} // namespace shapescope::app
