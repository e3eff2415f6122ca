// drop_file WINDOW URI: drops a file on a window as a file manager does, by the XDND protocol.

#include <array>
#include <string>

#include <X11/Xlib.h>

int main(int argc, char** argv) {
    Display* display = XOpenDisplay(nullptr);
    if (argc != 3 || display == nullptr) return 2;
    const Window target = std::stoul(argv[1]);
    const std::string list = std::string(argv[2]) + "\r\n";
    const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    const auto atom = [&](const char* name) { return XInternAtom(display, name, False); };
    const auto send = [&](const char* name, std::array<unsigned long, 4> words) {
        XEvent event{
            .xclient{.type = ClientMessage, .window = target, .message_type = atom(name), .format = 32}};
        event.xclient.data.l[0] = static_cast<long>(source);
        for (std::size_t i = 0; i < words.size(); ++i)
            event.xclient.data.l[i + 1] = static_cast<long>(words[i]);
        XSendEvent(display, target, False, NoEventMask, &event);
    };

    constexpr unsigned long version = 5, x = 300, y = 300;
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    send("XdndEnter", {version << 24, atom("text/uri-list")});
    send("XdndPosition", {0, x << 16 | y, CurrentTime, atom("XdndActionCopy")});
    for (XEvent event;;) {
        XNextEvent(display, &event);
        if (event.type == SelectionRequest) {
            const XSelectionRequestEvent asked = event.xselectionrequest;
            XChangeProperty(display, asked.requestor, asked.property, asked.target, 8, PropModeReplace,
                            reinterpret_cast<const unsigned char*>(list.data()),
                            static_cast<int>(list.size()));
            event.xselection = {.type = SelectionNotify,
                                .requestor = asked.requestor,
                                .selection = asked.selection,
                                .target = asked.target,
                                .property = asked.property,
                                .time = asked.time};
            XSendEvent(display, asked.requestor, False, NoEventMask, &event);
        } else if (event.type == ClientMessage && event.xclient.message_type == atom("XdndStatus")) {
            send("XdndDrop", {0, CurrentTime});
        } else if (event.type == ClientMessage && event.xclient.message_type == atom("XdndFinished")) {
            return 0;
        }
    }
}
