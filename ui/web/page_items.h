#pragma once

#include "ui/render/picture.h"
#include "ui/state/view.h"
#include "ui/web/page_tables.h"

namespace shapescope {

/// What a web page can search for and describe: the picture's blocks, nodes and ends, and their tensors.
class PageItems {
public:
    PageItems(const Picture& picture, PageFormulas& formulas, const Progress& progress);

    /// The position of the item for a selection; null if the picture does not hold it.
    PageJson find(const Selection& selection) const;
    /// Adds "items", "values", "types" and "leftOut" to the page's data.
    void addTo(PageJson& data) const;

private:
    void addMember(Member member, const Rect& rect, bool isHidden);
    void addWeights();
    PageJson blockRecord(BlockId id);
    PageJson nodeRecord(const Unit& unit);
    /// A role and a position in "values".
    PageJson operand(const std::string& role, ValueId value);

    const Picture& picture_;
    const Model& model_;
    const Inference& inference_;
    const Outline& outline_;
    PageFormulas& formulas_;
    TypeWriter writer_;
    PageJson items_ = PageJson::array();
    PageJson values_ = PageJson::array();
    RecordPool types_;
    std::unordered_map<UnitId, std::size_t> itemOfUnit_;
    std::unordered_map<BlockId, std::size_t> itemOfBlock_;
    std::unordered_map<ValueId, std::size_t> itemOfWeight_;
    std::unordered_map<ValueId, std::size_t> valuePositions_;
    Int leftOut_ = 0;
};

/// A model's text on one line, and not too long for a page.
std::string pageText(std::string_view text);

} // namespace shapescope
