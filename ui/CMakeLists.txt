file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_library(shapescope_ui STATIC ${headers})
shapescope_add_sources(shapescope_ui render canvas state models)
shapescope_add_sources(shapescope_ui panels window OPTIONS ${SHAPESCOPE_COLD})
set_target_properties(shapescope_ui PROPERTIES AUTOMOC "${SHAPESCOPE_MOC}")
target_link_libraries(shapescope_ui PUBLIC shapescope_core Qt6::Widgets PRIVATE Qt6::Svg PNG::PNG)
target_compile_definitions(shapescope_ui PUBLIC QT_NO_KEYWORDS SHAPESCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(shapescope_ui PRIVATE
    <algorithm> <cmath> <filesystem> <functional> <map> <mutex> <ranges> <set> <span> <stop_token> <unordered_map>
    <variant> <QAbstractItemView> <QApplication> <QBoxLayout> <QLabel> <QMouseEvent> <QPainter> <QSettings> <QTimer>
    <fmt/format.h> ../core/document/document.h ../core/layout/scene.h)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.qss
     ${PROJECT_SOURCE_DIR}/resources/*.tsv ${PROJECT_SOURCE_DIR}/resources/examples/*.onnx
     ${PROJECT_SOURCE_DIR}/resources/examples/*/*)
qt_add_resources(shapescope_ui bundled PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${bundled})
