#include "ui/render/input_text.h"

#include <fmt/format.h>
#include <QRegularExpression>
#include <QStringList>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

QString pythonString(std::string_view text) {
    QString literal;
    for (const char32_t code : qt(text).toUcs4()) {
        if (code == '"' || code == '\\') literal += '\\';
        if (QChar::isPrint(code)) {
            literal += QString::fromUcs4(&code, 1);
        } else {
            literal += qt(fmt::format("\\U{:08x}", static_cast<std::uint32_t>(code)));
        }
    }
    return '"' + literal + '"';
}

QString shellWord(QString text) {
    static const QRegularExpression kSpecial("[^A-Za-z0-9_./:,=+-]");
    return text.contains(kSpecial) ? "'" + text.replace("'", "'\\''") + "'" : text;
}

/// Nothing unless the value is a tensor and all of them are known.
std::optional<QStringList> sizeTexts(ValueId value, const Binding& binding) {
    const auto sizes = binding.sizesOf(value);
    if (!sizes || !binding.inference().types[value].isTensor()) return std::nullopt;
    QStringList texts;
    for (const MaybeInt size : *sizes) {
        if (!size) return std::nullopt;
        texts += QString::number(*size);
    }
    return texts;
}

QString pythonEntry(ValueId value, const Binding& binding) {
    const TensorType& type = binding.inference().types[value];
    const std::optional<QStringList> sizes = sizeTexts(value, binding);
    if (!type.isTensor()) return "None,  # it is not a tensor";
    if (!sizes || type.dtype == DType::Unknown) return "None,  # its dtype or a size is not known";
    if (type.isNumber && sizes->empty())
        return type.dtype == DType::Bool ? "False," : isFloat(type.dtype) ? "0.0," : "0,";
    const QString shape = "(" + sizes->join(", ") + (sizes->size() == 1 ? ",)" : ")");
    if (type.dtype == DType::String) return "np.full(" + shape + ", \"\", dtype=object),";
    return "np.zeros(" + shape + ", dtype=" + pythonString(infoOf(type.dtype).name) + "),";
}

} // namespace

QString inputsAsPython(const Model& model, GraphId graph, const Binding& binding) {
    QString code = "import numpy as np\n\ninputs = {\n";
    for (const ValueId input : model.graphs[graph].inputs)
        code += "    " + pythonString(model.values[input].label()) + ": " + pythonEntry(input, binding) + "\n";
    return code + "}\n";
}

QString inputsAsTrtexec(const Model& model, GraphId graph, const Binding& binding) {
    QStringList entries;
    for (const ValueId input : model.graphs[graph].inputs) {
        const std::string& name = model.values[input].name;
        const std::optional<QStringList> sizes = sizeTexts(input, binding);
        if (!sizes) throw Error(fmt::format("the sizes of {} are not known", shortened(name, 80)));
        // It splits at commas, apostrophes and the last colon, and has no way to escape them.
        if (name.find_first_of(",'") != std::string::npos || printable(name) != name)
            throw Error(fmt::format("trtexec cannot take the name {}", shortened(name, 80)));
        entries += qt(name) + ":" + (sizes->empty() ? "scalar" : sizes->join('x'));
    }
    return shellWord("--shapes=" + entries.join(','));
}

} // namespace shapescope
