#include "ui/panels/cache_dtype_row.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>

#include "core/language/language_summary.h"
#include "ui/render/text.h"

namespace shapescope {

CacheDTypeRow::CacheDTypeRow(const ShownModel& shown, BoundSizes& sizes) {
    auto* caption = new QLabel("cache in");
    caption->setObjectName("muted");
    auto* choice = new QComboBox;
    choice->setObjectName("cacheDType");
    choice->setAccessibleName("Dtype of the cache");
    for (const std::string& name : cacheDTypeNames()) choice->addItem(qt(name));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 4, 12, 8);
    layout->addWidget(caption);
    layout->addWidget(choice, 1);
    hide();
    connect(choice, &QComboBox::textActivated, this,
            [&sizes](const QString& name) { sizes.setCacheDType(dtypeNamed(name.toStdString())); });
    connect(&shown, &ShownModel::documentChanged, this, [this, &shown, &sizes, choice] {
        const LanguageSummary* language = shown.document().language();
        setVisible(language != nullptr);
        if (language)
            choice->setCurrentIndex(choice->findText(qt(infoOf(language->cacheDType(sizes.cacheDType())).name)));
    });
}

} // namespace shapescope
