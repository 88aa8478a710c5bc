#include "ui/window/style.h"

#include <QApplication>
#include <QFile>
#include <QProxyStyle>

#include "ui/render/text.h"

namespace shapescope {
namespace {

class PlainStyle : public QProxyStyle {
public:
    PlainStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton; // a click on a slider goes there
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_ComboBox_Popup || hint == SH_UnderlineShortcut)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
};

} // namespace

void applyStyle(const Theme& theme, QWidget& window) {
    QFile file(":/style.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const auto& [name, color] : std::initializer_list<std::pair<const char*, QColor>>{
             {"@panel", theme.panel},
             {"@field", theme.field},
             {"@border", theme.border},
             {"@text", theme.text},
             {"@muted", theme.muted},
             {"@accent", theme.accent},
             {"@selected", theme.selected},
             {"@error", theme.error},
             {"@canvas", theme.canvas},
             {"@noticeTint", mixed(theme.canvas, theme.warning, 0.12)},
             {"@failureTint", mixed(theme.canvas, theme.error, 0.13)}}) {
        sheet.replace(name, color.name());
    }
    if (window.styleSheet() == sheet) return;
    if (!dynamic_cast<PlainStyle*>(QApplication::style())) {
        QApplication::setStyle(new PlainStyle);
        QFont font(fontFor(Font::Body).family());
        font.setStyleHint(QFont::SansSerif);
        // Shaping would turn a name's "->" into an arrow, and reading the font's tables for it delays the start.
        font.setStyleStrategy(QFont::StyleStrategy(QFont::PreferNoShaping | QFont::NoSubpixelAntialias));
        font.setPixelSize(13);
        QApplication::setFont(font);
    }
    QPalette palette(theme.field, theme.panel);
    for (const auto& [role, color] :
         std::initializer_list<std::pair<QPalette::ColorRole, QColor>>{{QPalette::Base, theme.field},
                                                                       {QPalette::Text, theme.text},
                                                                       {QPalette::WindowText, theme.text},
                                                                       {QPalette::ButtonText, theme.text},
                                                                       {QPalette::PlaceholderText, theme.muted},
                                                                       {QPalette::Highlight, theme.selected},
                                                                       {QPalette::HighlightedText, theme.text},
                                                                       {QPalette::Link, theme.accent},
                                                                       {QPalette::ToolTipBase, theme.field},
                                                                       {QPalette::ToolTipText, theme.text}}) {
        palette.setColor(role, color);
    }
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
        palette.setColor(QPalette::Disabled, role, mixed(theme.muted, theme.panel, 0.35));
    QApplication::setPalette(palette);
    // A sheet on the application would style each widget again whenever it gets a parent, and once for each ancestor.
    window.setStyleSheet(sheet);
}

} // namespace shapescope
