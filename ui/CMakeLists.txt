file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_library(shapescope_ui STATIC ${headers})
shapescope_add_sources(shapescope_ui render canvas state models)
shapescope_add_sources(shapescope_ui panels window web OPTIONS ${SHAPESCOPE_COLD})
set_target_properties(shapescope_ui PROPERTIES AUTOMOC "${SHAPESCOPE_MOC}")
target_link_libraries(shapescope_ui PUBLIC shapescope_core Qt6::Widgets PRIVATE Qt6::Svg PNG::PNG nlohmann_json::nlohmann_json)
target_compile_definitions(shapescope_ui PUBLIC QT_NO_KEYWORDS SHAPESCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(shapescope_ui PRIVATE
    <algorithm> <cmath> <filesystem> <functional> <map> <mutex> <ranges> <set> <span> <stop_token> <unordered_map>
    <variant> <QAbstractItemView> <QApplication> <QBoxLayout> <QLabel> <QMouseEvent> <QPainter> <QSettings> <QTimer>
    <fmt/format.h> ../core/document/document.h ../core/layout/scene.h)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.qss
     ${PROJECT_SOURCE_DIR}/resources/*.tsv ${PROJECT_SOURCE_DIR}/resources/examples/*.onnx
     ${PROJECT_SOURCE_DIR}/resources/examples/*/* ${PROJECT_SOURCE_DIR}/resources/page/*.js
     ${PROJECT_SOURCE_DIR}/resources/page/page.*)
qt_add_resources(shapescope_ui bundled PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${bundled})

# The manual is part of the program, so that Help works wherever it is installed.
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.*)
file(GLOB manual_images CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/images/*.png)
foreach(part manual manual_images)
    qt_add_resources(shapescope_ui ${part} PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${${part}})
endforeach()
