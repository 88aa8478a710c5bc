#pragma once

#include <string>
#include <vector>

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
    std::string output; ///< of export
    std::string screenshot;
    std::vector<std::string> requiredDynamic; ///< of check
    std::vector<std::string> ignored;
    Severity failOn = Severity::Error;
    std::string value; ///< of why
    MaybeInt axis;
    bool byValue = false; ///< of diff
    std::string like;     ///< of scan
    bool skipsCache = false;
    bool compares = false; ///< of the window
    bool json = false;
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
int runWindow(const Arguments& arguments);
int runScreenshot(const Arguments& arguments);

/// Opens a model, and says on standard error if part of it could not be read.
SizedDocument openAndWarn(const std::string& path, const Arguments& arguments);
void warnOfDamage(const Document& document);

/// Makes the Qt application, which then lives until the process ends. `headless` needs no display.
void startQt(bool headless);

/// Throws Error if standard output is full or closed.
void printOut(std::string_view text);
/// One line on standard error.
void printProblem(std::string_view text);

/// Has Ctrl+C and its like remove what was unpacked. Call it before any thread starts.
void cleanUpOnSignals();
/// Ends the process without freeing a model piece by piece, which for a large one takes a noticeable time.
[[noreturn]] void finish(int status);

} // namespace shapescope::app
