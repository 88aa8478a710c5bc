#pragma once

#include <QColor>
#include <nlohmann/json.hpp>

#include "core/layout/scene.h"
#include "ui/render/theme.h"

// A web page holds its data as JSON, whose form resources/page/data.d.ts describes.

namespace shapescope {

using PageJson = nlohmann::json;

/// Whatever is not UTF-8 becomes a replacement character.
std::string dumpForPage(const PageJson& json);
std::string cssColor(const QColor& color);

/// A list that holds each record once. Like layers repeat nearly everything, so this is what keeps a page small.
class RecordPool {
public:
    std::size_t add(PageJson record);
    const PageJson& all() const { return all_; }

private:
    PageJson all_ = PageJson::array();
    std::unordered_map<std::string, std::size_t> positions_;
};

/// The expressions that a page evaluates when a slider moves.
class PageFormulas {
public:
    explicit PageFormulas(const SceneSource& source) : source_(source) {}

    /// Its position in `expressions`; null if it is unknown.
    PageJson add(Expr expr);
    /// The position in `costs` of a box's multiply-adds.
    std::size_t addCost(Member member);
    PageJson spans(const StyledText& text, const Theme& theme);

    const PageJson& expressions() const { return expressions_.all(); }
    const PageJson& costs() const { return costs_.all(); }

private:
    PageJson termsRecord(Expr expr);

    const SceneSource& source_;
    RecordPool expressions_;
    RecordPool costs_;
    std::unordered_map<Expr, std::size_t> known_;
};

} // namespace shapescope
