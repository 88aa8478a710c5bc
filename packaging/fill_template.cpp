#include "core/io/input_file.h"
#include "core/io/output_file.h"
#include "packaging/template.h"

// usage: fill_template IN OUT
int main(int count, char** values) { // NOLINT(bugprone-exception-escape): an escaping exception fails the build
    using namespace shapescope;
    if (count != 3) return 2;
    const std::string text = filledTemplate(std::string(InputFile(values[1]).bytes()));
    writeAtomically(values[2], [&](const ByteSink& sink) { sink(text); });
}
