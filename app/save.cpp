#include "core/edit/save.h"

#include <fmt/format.h>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope::app {

int runSave(const Arguments& arguments) {
    if (arguments.output == "-") throw Error("save writes only to a file");
    Edits edits = arguments.edits;
    edits.sizes = arguments.request.sizes;
    const SizedDocument sized = openDocument(arguments.paths.front());
    warnOfDamage(*sized.document);
    const SaveReport report = saveCopy(*sized.document, edits, arguments.output);
    for (const std::string& change : report.changes) printOut(printable(change) + "\n");
    for (const std::filesystem::path& file : report.files)
        printOut(fmt::format("Wrote {}.\n", printable(file.string())));
    finish(0);
}

} // namespace shapescope::app
