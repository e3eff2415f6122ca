#pragma once

#include <string>

namespace equilux::os {

/// A library that is loaded at run time. It stays until the process ends.
class SharedLibrary {
public:
    /// Loads NAME.dll, or libNAME.so.VERSION, from one of `folders`, which are joined as the PATH's are, or
    /// with none from the program's or the system's. On Windows, what it needs is sought there too, before
    /// the system's folder. So is what `module` needs, which is a library that it will open itself. Throws
    /// std::runtime_error.
    SharedLibrary(const std::string& name, int version, const std::string& folders,
                  const std::string& module);

    /// Throws std::runtime_error if there is none of that name.
    template <typename Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(address_of(name));
    }

private:
    void* address_of(const char* name) const;

    void* handle_ = nullptr;
};

}  // namespace equilux::os
