#include "ui/state/source_link.h"

#include <QCursor>
#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QToolTip>

#include "core/base/text.h"
#include "core/findings/source_line.h"

namespace shapescope {
namespace {

struct EditorKind {
    std::string_view programs;
    const char* arguments;
};

// In the order in which they are looked for.
constexpr std::array kEditorKinds{
    EditorKind{"code codium cursor", "--goto {file}:{line}"},
    EditorKind{"zed zeditor subl", "{file}:{line}"},
    EditorKind{"pycharm kate kwrite mousepad", "--line {line} {file}"},
    EditorKind{"gnome-text-editor gedit xed pluma geany gvim emacs emacsclient", "+{line} {file}"},
};
// Started from a window, these would have no terminal to draw in.
constexpr std::string_view kTerminalEditors = "vi vim nvim nano pico ed ex micro hx kak joe mcedit editor";

/// Absolute, so that no editor takes it for an option, and free of links. Empty unless it is a Python file.
QString sourceFileOf(const Document& document, const SourceLine& line) {
    if (line.file().find('\0') != std::string_view::npos) return {};
    std::error_code error;
    const std::filesystem::path& model = document.file();
    const std::filesystem::path folder = std::filesystem::is_directory(model, error) ? model : model.parent_path();
    const std::filesystem::path file = std::filesystem::canonical(folder / line.file(), error);
    if (error || file.extension() != ".py" || !std::filesystem::is_regular_file(file, error)) return {};
    // An argument is text, so a name that is not would arrive as another.
    const QString text = QString::fromStdString(file.string());
    return text.toStdString() == printable(file.string()) ? text : QString();
}

std::string editorName(const QStringList& command) {
    return QFileInfo(command.front()).fileName().toStdString();
}

/// Without the file. Empty if there is none.
QStringList chosenEditor() {
    if (QStringList own = QProcess::splitCommand(qEnvironmentVariable("SHAPESCOPE_EDITOR")); !own.empty()) return own;
    if (QStringList visual = QProcess::splitCommand(qEnvironmentVariable("VISUAL"));
        !visual.empty() && !hasWord(kTerminalEditors, editorName(visual)))
        return visual;
    for (const EditorKind& kind : kEditorKinds) {
        for (const std::string_view name : words(kind.programs)) {
            const QString path = QStandardPaths::findExecutable(QString::fromStdString(std::string(name)));
            if (!path.isEmpty()) return {path};
        }
    }
    return {};
}

QStringList editorArguments(const QStringList& editor, const QString& file, Int line) {
    QStringList arguments = editor.mid(1);
    if (arguments.filter("{file}").empty()) {
        const auto isThis = [&](const EditorKind& kind) { return hasWord(kind.programs, editorName(editor)); };
        const auto kind = std::ranges::find_if(kEditorKinds, isThis);
        arguments += QString(kind == kEditorKinds.end() ? "{file}" : kind->arguments).split(' ');
    }
    for (QString& argument : arguments) {
        // One with spaces is a script for some shell, in which a file's name could be a command.
        if (!argument.contains(' ')) argument.replace("{line}", QString::number(line)).replace("{file}", file);
    }
    return arguments;
}

} // namespace

bool canOpenSource(const Document& document, NodeId node) {
    const std::optional<SourceLine> line = findSourceLine(document.model(), node);
    return line && !sourceFileOf(document, *line).isEmpty();
}

void openSource(const Document& document, NodeId node) {
    const auto say = [](const QString& text) { QToolTip::showText(QCursor::pos(), text); };
    const std::optional<SourceLine> line = findSourceLine(document.model(), node);
    const QString file = line ? sourceFileOf(document, *line) : QString();
    if (!line || file.isEmpty()) return say("Its Python file is not on this machine.");
    const QStringList editor = chosenEditor();
    if (editor.empty()) return say("No editor was found. Name one in the variable VISUAL or SHAPESCOPE_EDITOR.");
    if (!QProcess::startDetached(editor.front(), editorArguments(editor, file, line->number().value_or(1))))
        say("The editor " + editor.front() + " did not start.");
}

} // namespace shapescope
