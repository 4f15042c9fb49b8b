"""The page, as a local file in headless Chromium and Firefox. Each is slow to start, so all tests
of the page meet here."""

import page_details
import page_pictures
import page_views
from browser import Browser
from firefox import Firefox


class InChromium(page_views.Views, page_pictures.Pictures, page_details.Details):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)


class InFirefox(page_views.Views, page_pictures.Pictures):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Firefox()
        cls.addClassCleanup(cls.browser.close)
