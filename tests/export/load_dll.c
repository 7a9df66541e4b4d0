/* Loads the DLL named by the first argument, as Godot does, and looks up the extension's entry point. */
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    HMODULE library = count == 2 ? LoadLibraryA(arguments[1]) : NULL;
    if (!library || !GetProcAddress(library, "gdext_rust_init")) {
        fprintf(stderr, "Windows error %lu\n", GetLastError());
        return 1;
    }
    return !FreeLibrary(library);
}
