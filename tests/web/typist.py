"""The page as the tests use it. In their texts, ‸ marks the caret."""

import json

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
SETTLED = "#suggestions[data-method]:not(.waiting)"


class Typist:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.editor = page.locator("#editor")
        self.buttons = page.locator("#suggestions button")
        page.goto(url)
        self.settle()

    def settle(self):
        """Wait until the caret's move has been noticed, and its suggestions are shown."""
        self.page.bring_to_front()
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_selector(SETTLED)

    def write(self, marked):
        """Replace the text with `marked`."""
        before, _, after = marked.partition("‸")
        self.editor.fill(before + after)
        self.editor.evaluate(
            "(box, text) => box.setSelectionRange(text.length, text.length)", before
        )
        self.settle()

    def type(self, keys):
        self.editor.focus()
        self.page.keyboard.type(keys)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    @property
    def text(self):
        return self.editor.evaluate(
            "({ value: text, selectionStart: start, selectionEnd: end }) =>"
            " text.slice(0, start) + (start < end ? `[${text.slice(start, end)}]` : '‸')"
            " + text.slice(end)"
        )

    @property
    def offered(self):
        return self.buttons.all_text_contents()

    def offers_for(self, text):
        """What is offered for `text` in an otherwise empty box, once learning has caught up."""
        self.editor.fill("")
        self.wait_for_learning()
        self.write(text)
        return self.offered

    def wait_for_learning(self):
        self.page.bring_to_front()
        self.page.wait_for_function(
            """() => {
              const { language } = document.querySelector("#model-picker :checked").dataset;
              return !Object.keys(localStorage).some((key) => key.includes(`:edit:${language}`));
            }"""
        )

    def reload(self):
        self.page.reload()
        self.settle()

    def open(self, tab):
        self.page.bring_to_front()
        self.page.get_by_role("link", name=tab, exact=True).click()
        if tab == "Type":
            self.page.wait_for_selector("#editor")
            self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def expect_notice(self, text):
        expect(self.page.locator("#notice")).to_contain_text(text)

    def export(self):
        self.editor.blur()
        self.wait_for_learning()
        self.open("My words")
        with self.page.expect_download() as download:
            self.click("Export")
        return json.loads(download.value.path().read_bytes())


class Wire:
    """Sits on the page's websocket, to watch it, delay its replies or put a word on offer."""

    def __init__(self, page):
        self.sent = []
        self.first_word = None
        self.held = None
        page.route_web_socket("**/websocket/", self._connect)

    def _connect(self, browser_end):
        self._browser_end, self._server_end = browser_end, None
        browser_end.on_message(self._from_browser)

    def _from_browser(self, text):
        # Connecting this late makes the page's first request wait for the connection.
        if not self._server_end:
            self._server_end = self._browser_end.connect_to_server()
            self._server_end.on_message(self._from_server)
        self.sent.append(text)
        self._server_end.send(text)

    def _from_server(self, text):
        message = json.loads(text)
        value = message.get("response", {}).get("value")
        if isinstance(value, dict) and value.get("suggestions"):
            if self.first_word:
                value["suggestions"][0]["word"] = self.first_word
            if self.held is not None:
                self.held.append(message)
                return
        self._browser_end.send(json.dumps(message))

    def hold(self):
        self.held = []

    def release(self, page, replies, newest_first=False):
        while len(self.held) < replies:
            page.wait_for_timeout(10)
        held, self.held = self.held, None
        for message in reversed(held) if newest_first else held:
            self._browser_end.send(json.dumps(message))
