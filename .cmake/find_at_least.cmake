# Finds a package of version `oldest` or later. Most packages accept a request only within their own
# major version, and not all understand a range, so any later version that the first search saw
# is asked for by its own number.
macro(runebook_find_at_least name oldest)
  find_package(${name} ${oldest} QUIET CONFIG)
  foreach(runebook_version IN LISTS ${name}_CONSIDERED_VERSIONS)
    if(NOT ${name}_FOUND AND runebook_version VERSION_GREATER_EQUAL "${oldest}")
      find_package(${name} ${runebook_version} QUIET CONFIG)
    endif()
  endforeach()
endmacro()
