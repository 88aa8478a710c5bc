#pragma once

#include <QFontMetricsF>

#include "ui/panels/page.h"

namespace shapescope {

/// Markup for a part of one line, and its width in pixels.
struct Phrase {
    QString markup = {};
    double width = 0;

    Phrase operator+(const Phrase& more) const { return {markup + more.markup, width + more.width}; }
};

/// What can be unfolded on a sheet. Those that come in numbers count on from the last.
enum class Fold : std::uint8_t {
    Formula,
    RawMetadata,
    ChatTemplate,
    Inputs,
    Captures,
    Outputs,
    Users,
    Holds,
    Needs,
    Ranking,
    Cache,
    FloatLayers,
    FloatOthers,
    RoundTrips,
    Numbered
};

/// A page that is made for the width of its view, so that a name is shortened instead of wrapped, and that has folds.
class Sheet : public Page {
public:
    Sheet(const ShownModel& shown, const Theme& theme, const PageView& view);

    double width() const { return width_; }

    Phrase plain(std::string_view text) const { return tinted(text, theme().text); }
    Phrase quiet(std::string_view text) const { return tinted(text, theme().muted); }
    Phrase tinted(std::string_view text, const QColor& color) const;
    /// Its symbols are links.
    Phrase code(const StyledText& text) const;
    Phrase code(std::string text) const { return code(StyledText{{std::move(text)}}); }
    Phrase action(std::string_view kind, std::size_t index, std::string_view text) const;
    /// `share` is from 0 to 1.
    Phrase bar(double share, const QColor& color) const;

    /// No wider than `room`. If that shortens it, its tooltip has the whole.
    Phrase name(std::string_view text, double room, const QColor& color) const;
    Phrase name(NodeId node, double room) const;
    Phrase name(ValueId value, double room) const;
    Phrase name(GraphId graph, double room) const;
    /// What is left of a line for a name.
    double roomBeside(const Phrase& other) const;

    /// A title, with a quiet note after it if there is room, else below it.
    void headline(std::string_view text, std::string_view note);
    void actions(const std::vector<Phrase>& links);
    /// One at the left and one at the right, or on two lines if they do not fit.
    void line(const Phrase& left, const Phrase& right = {});
    void fact(std::string_view topic, const Phrase& value);
    /// Its role and its name, its sizes, and below them its expressions. Each axis is a link that asks why.
    void tensor(std::string_view role, ValueId value, const Binding& binding, DType dtype = DType::Unknown);

    /// Adds the link that opens and closes it, and returns whether it is open.
    bool fold(Fold which, std::string_view text, std::size_t number = 0);
    /// Adds the first few of `count` items, and links that page through all of them.
    void list(Fold which, std::size_t count, std::size_t few, const std::function<void(std::size_t)>& addItem,
              std::size_t number = 0);

private:
    Phrase typePhrase(const StyledText& text, ValueId value, double room) const;
    Phrase foldLink(std::size_t key, std::size_t level, std::string_view text) const;

    const PageView& view_;
    QFontMetricsF body_;
    double letter_; ///< the width of one in the monospaced font
    double width_;
    double widestLeft_ = 0; ///< in the table that is open
    double widestRight_ = 0;
};

/// "41%" or "<1%"; empty if either is unknown.
std::string shareOfWhole(MaybeInt part, MaybeInt whole);

} // namespace shapescope
