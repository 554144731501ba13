# A small C++ renderer that picks with vkpick's core. It needs Cargo, Vulkan's headers and loader, and glslc.
cmake_minimum_required(VERSION 3.20)
project(embed LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
endif()
find_package(Vulkan REQUIRED)
find_program(GLSLC glslc HINTS "$ENV{VULKAN_SDK}/bin" REQUIRED)

# PICKING { Inside vkpick's checkout, this builds the library too. A copy of this folder finds the installed one.
if(EXISTS "${PROJECT_SOURCE_DIR}/../cmake/vkpickTargets.cmake")
    add_subdirectory(.. vkpick)
else()
    find_package(vkpick REQUIRED)
endif()
# }

add_library(renderer STATIC gpu.cpp renderer.cpp scene.cpp)
target_include_directories(renderer PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(renderer PUBLIC Vulkan::Vulkan)
target_link_libraries(renderer PUBLIC vkpick::static) # PICKING

# Compiles a shader to a list of numbers, which renderer.cpp includes. Further arguments go to glslc.
function(add_shader output source)
    add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
        COMMAND "${GLSLC}" -mfmt=num ${ARGN} "${PROJECT_SOURCE_DIR}/${source}" -o ${output})
    target_sources(renderer PRIVATE ${output})
endfunction()
add_shader(quad.vert.inc quad.vert)
add_shader(quad.frag.inc quad.frag)
add_shader(highlight.vert.inc quad.vert -DVKPICK_READ_ONLY -I "${vkpick_SHADER_DIR}") # PICKING

add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE renderer)

add_executable(region_cost region_cost.cpp)
target_link_libraries(region_cost PRIVATE renderer)
