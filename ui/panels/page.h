#pragma once

#include <QTextBrowser>

#include "ui/render/rich_text.h"
#include "ui/state/navigation.h"
#include "ui/state/selector.h"

namespace shapescope {

/// Builds a page of headings and of rows with a name and a value.
class Page {
public:
    Page(const ShownModel& shown, const Theme& theme) : shown_(shown), theme_(theme), types_(shown.names()) {}

    const ShownModel& shown() const { return shown_; }
    const Theme& theme() const { return theme_; }
    const TypeWriter& types() const { return types_; }

    void heading(std::string_view text);
    void title(std::string_view text, const QString& after = {}, const QString& atRight = {});
    void paragraph(const QString& markup);
    void row(std::string_view name, const QString& markup);
    void markedRow(const QString& name, const QString& markup);
    /// Rows of a model's own text, which keeps its line breaks.
    void metadata(const Metadata& entries);

    QString muted(std::string_view text) const;
    QString mono(const StyledText& text) const { return html(text, theme_, true); }
    QString mono(std::string text) const { return mono(StyledText{{std::move(text)}}); }
    QString to(NodeId node) const;
    QString to(ValueId value) const;
    QString to(GraphId graph) const;
    /// The type, and below it the sizes and the bytes where they are known. Each axis is a link that asks why.
    QString typeOf(ValueId value, const Binding& binding) const;

    QString finish();

private:
    void endRows();
    QString withAxisLinks(const StyledText& text, ValueId value) const;

    const ShownModel& shown_;
    const Theme& theme_;
    TypeWriter types_;
    QString markup_;
    bool inRows_ = false;
};

/// Shows a Page, lets all of it be copied, and follows its links.
class PageView : public QTextBrowser {
    Q_OBJECT

public:
    PageView(const ShownModel& shown, Selector& selector, Navigation& navigation, QWidget* parent);

    /// Keeps the scroll position unless `fromTop`.
    void present(const QString& markup, bool fromTop = false);

protected:
    bool event(QEvent* event) override;

private:
    void follow(const QUrl& url);

    const ShownModel& shown_;
    Selector& selector_;
    Navigation& navigation_;
    QString markup_;
};

} // namespace shapescope
