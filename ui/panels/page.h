#pragma once

#include <QTextBrowser>

#include "ui/render/rich_text.h"
#include "ui/state/navigation.h"
#include "ui/state/selector.h"

namespace shapescope {

/// Builds a page of headings and of rows with a name and a value.
class Page {
public:
    Page(const ShownModel& shown, const Theme& theme)
        : shown_(shown), theme_(theme), types_(shown.names(), &shown.document().shortForms()) {}

    const ShownModel& shown() const { return shown_; }
    const Theme& theme() const { return theme_; }
    const TypeWriter& types() const { return types_; }

    void heading(std::string_view text);
    void title(std::string_view text, const QString& after = {}, const QString& atRight = {});
    void paragraph(const QString& markup);
    void row(std::string_view name, const QString& markup);
    void markedRow(const QString& name, const QString& markup);
    /// As much space as comes before a heading.
    void gap();
    /// Rows of a model's own text, which keeps its line breaks.
    void metadata(const Metadata& entries);

    QString muted(std::string_view text) const;
    QString mono(const StyledText& text) const { return html(text, theme_, true); }
    QString mono(std::string text) const { return mono(StyledText{{std::move(text)}}); }
    QString to(NodeId node) const;
    QString to(ValueId value) const;
    QString to(GraphId graph) const;
    /// The type at these sizes, and below it the expressions. Each axis is a link that asks why.
    QString typeOf(ValueId value, const Binding& binding) const;

    QString finish();

protected:
    QString withAxisLinks(const StyledText& text, ValueId value) const;
    /// A row whose cells never wrap. The second is at the right.
    void cells(const QString& left, const QString& right, bool startsTable);
    bool isInCells() const { return table_ == OpenTable::Cells; }
    /// With the spacing of `cells`.
    void compactParagraph(const QString& markup, bool isAtRight);

private:
    enum class OpenTable : std::uint8_t { None, Rows, Cells };

    void endRows();
    void startTable(OpenTable kind);

    const ShownModel& shown_;
    const Theme& theme_;
    TypeWriter types_;
    QString markup_;
    OpenTable table_ = OpenTable::None;
};

/// Shows a Page, lets all of it be copied, and follows its links.
class PageView : public QTextBrowser {
    Q_OBJECT

public:
    static constexpr std::size_t kLevelsPerFold = 1U << 20U; // a link holds one number

    PageView(const ShownModel& shown, Selector& selector, Navigation& navigation, QWidget* parent);

    /// Keeps the scroll position unless `fromTop`.
    void present(const QString& markup, bool fromTop = false);
    /// The room between the margins.
    double lineWidth() const;
    /// 0 while it is closed. A long list has a level for each of its pages.
    std::size_t foldLevel(std::size_t key) const;
    /// Gives only the bars of a Sheet, and never a file.
    QVariant loadResource(int type, const QUrl& name) override;

Q_SIGNALS:
    /// Its width or a fold has changed, so a Sheet has to be made again.
    void outdated();
    /// For the kinds of link that only its owner knows.
    void followed(const QString& kind, std::size_t index);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void closeFoldsFrom(std::size_t key) { folds_.erase(folds_.lower_bound(key), folds_.end()); }
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// What a link is about; nothing for one that is only a command.
    std::optional<Pointed> pointedBy(const QUrl& url) const;
    void follow(const QUrl& url);

    const ShownModel& shown_;
    Selector& selector_;
    Navigation& navigation_;
    QString markup_;
    std::map<std::size_t, std::size_t> folds_;
};

} // namespace shapescope
