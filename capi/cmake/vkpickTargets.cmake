# Defines vkpick::static and vkpick::shared, from vkpick_LIBRARY_DIR and vkpick_INCLUDE_DIR.
# Neither links Vulkan: your own target brings its headers, and the loader or volk.

set(vkpick_STATIC "${vkpick_LIBRARY_DIR}/${CMAKE_STATIC_LIBRARY_PREFIX}vkpick_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(vkpick_SHARED "${vkpick_LIBRARY_DIR}/${CMAKE_SHARED_LIBRARY_PREFIX}vkpick_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(vkpick_LIBRARY_FILES "${vkpick_STATIC}" "${vkpick_SHARED}")

# The system libraries are those that Rust's standard library needs.
if(WIN32)
    set(vkpick_SYSTEM_LIBRARIES ntdll userenv ws2_32 dbghelp)
    list(APPEND vkpick_LIBRARY_FILES "${vkpick_SHARED}.lib")
else()
    set(vkpick_SYSTEM_LIBRARIES pthread m ${CMAKE_DL_LIBS})
endif()

if(NOT TARGET vkpick::static)
    add_library(vkpick::static STATIC IMPORTED GLOBAL)
    set_target_properties(vkpick::static PROPERTIES
        IMPORTED_LOCATION "${vkpick_STATIC}"
        INTERFACE_INCLUDE_DIRECTORIES "${vkpick_INCLUDE_DIR}"
        INTERFACE_LINK_LIBRARIES "${vkpick_SYSTEM_LIBRARIES}")

    add_library(vkpick::shared SHARED IMPORTED GLOBAL)
    set_target_properties(vkpick::shared PROPERTIES
        IMPORTED_LOCATION "${vkpick_SHARED}"
        IMPORTED_IMPLIB "${vkpick_SHARED}.lib"
        IMPORTED_NO_SONAME TRUE
        INTERFACE_INCLUDE_DIRECTORIES "${vkpick_INCLUDE_DIR}")
endif()
