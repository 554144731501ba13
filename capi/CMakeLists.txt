# Builds the library with Cargo. Install it, or use it in place with add_subdirectory.
cmake_minimum_required(VERSION 3.20)
project(vkpick VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_program(VKPICK_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(VKPICK_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

set(shader_folder "${PROJECT_SOURCE_DIR}/../shaders/include")
set(vkpick_LIBRARY_DIR "${VKPICK_CARGO_TARGET_DIR}/release")
set(vkpick_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
set(vkpick_SHADER_DIR "${shader_folder}" CACHE INTERNAL "The folder of vkpick.glsl and vkpick.hlsl")
include(cmake/vkpickTargets.cmake)

# Cargo knows what is out of date, so it always runs.
add_custom_target(vkpick_cargo ALL
    COMMAND "${VKPICK_CARGO}" build --release --locked --package vkpick-c --target-dir "${VKPICK_CARGO_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS ${vkpick_LIBRARY_FILES}
    USES_TERMINAL VERBATIM)
add_dependencies(vkpick::static vkpick_cargo)
add_dependencies(vkpick::shared vkpick_cargo)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vkpick")
configure_package_config_file(cmake/vkpickConfig.cmake.in vkpickConfig.cmake
    INSTALL_DESTINATION "${cmake_folder}"
    PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(vkpickConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

# These paths start from the file's own folder, so that an installed copy can be moved.
foreach(kind LIBDIR INCLUDEDIR DATADIR)
    file(RELATIVE_PATH relative_${kind} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_${kind}}")
endforeach()
list(TRANSFORM vkpick_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(cmake/vkpick.pc.in vkpick.pc @ONLY)

install(FILES ${vkpick_LIBRARY_FILES} TYPE LIB)
install(FILES include/vkpick.h TYPE INCLUDE)
install(FILES "${shader_folder}/vkpick.glsl" "${shader_folder}/vkpick.hlsl"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/vkpick")
install(FILES ../docs/embedding.md ../LICENSE-MIT ../LICENSE-APACHE TYPE DOC)
install(DIRECTORY example TYPE DOC)
install(FILES cmake/vkpickTargets.cmake "${PROJECT_BINARY_DIR}/vkpickConfig.cmake"
    "${PROJECT_BINARY_DIR}/vkpickConfigVersion.cmake" DESTINATION "${cmake_folder}")
install(FILES "${PROJECT_BINARY_DIR}/vkpick.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
