# cmake -DFILE=BINARY -DPATH=FOLDERS -P search_path.cmake: replaces the folders in which it looks for libraries.
file(RPATH_SET FILE "${FILE}" NEW_RPATH "${PATH}")
