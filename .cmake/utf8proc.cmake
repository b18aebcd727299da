# Defines utf8proc::utf8proc if the library is installed. Debian ships no CMake package for it.
if(NOT TARGET utf8proc::utf8proc)
  find_path(RUNEBOOK_UTF8PROC_INCLUDE_DIR utf8proc.h)
  find_library(RUNEBOOK_UTF8PROC_LIBRARY utf8proc)
  if(RUNEBOOK_UTF8PROC_INCLUDE_DIR AND RUNEBOOK_UTF8PROC_LIBRARY)
    add_library(utf8proc::utf8proc UNKNOWN IMPORTED)
    set_target_properties(utf8proc::utf8proc PROPERTIES
      IMPORTED_LOCATION ${RUNEBOOK_UTF8PROC_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${RUNEBOOK_UTF8PROC_INCLUDE_DIR})
  endif()
endif()
