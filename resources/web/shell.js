// The frame of the page: the bar at the top, the theme, and the viewer of the chosen scene.

import { Address } from "./address.js";
import { showAnswers } from "./answers.js";
import { asRecord, button, element, PAGE, TEXTS } from "./elements.js";
import { LessonBox } from "./lesson.js";

/**
 * @typedef {object} Chapter One scene.
 * @property {string} key
 * @property {string} name
 * @property {string} group
 * @property {boolean} resets
 * @property {import("./lesson.js").LessonData | null} lesson
 * @property {string} viewer
 * @property {string} note
 * @property {any} data
 *
 * @typedef {object} Host What the page gives to a viewer.
 * @property {HTMLElement} panel For its controls.
 * @property {HTMLElement} stage For its figure, and then its transport.
 * @property {Record<string, unknown>} saved Its settings from the address. Check each value.
 * @property {(settings: Record<string, unknown>) => void} save Keeps settings in the address.
 * @property {() => import("./elements.js").Theme} theme
 * @property {(text: string) => void} announce Says a sentence through a screen reader.
 *
 * @typedef {object} Viewer What a viewer gives back.
 * @property {(change: Record<string, any>) => void} set
 * @property {() => string} csv
 * @property {() => void} draw Called when the theme or the stage's size has changed.
 * @property {() => void} stop Called before its elements are removed.
 * @property {(question: number) => (() => void) | undefined} [tries] What makes the change that a
 *   question asks for.
 * @property {boolean} [isFixed] It has no control for any setting.
 */

/** @type {Record<string, (host: Host, data: any, code: any) => Viewer>} */
export const viewers = {};

class Shell {
  /** @param {unknown[]} codes The generated code of each scene. */
  constructor(codes) {
    this.codes = codes;
    this.address = new Address();
    this.system = matchMedia("(prefers-color-scheme: dark)");
    this.themeName = PAGE.theme;
    this.index = 0;
    /** @type {Viewer} */
    this.viewer = { set() {}, csv: () => "", draw() {}, stop() {} };
    this.panel = element("div", { class: "controls" });
    this.stage = element("section", { class: "stage", "aria-label": TEXTS.figure });
    this.note = element("p", { class: "muted" });
    this.spoken = element("div", { class: "unseen", role: "status" });
    this.message = element("div", { class: "message", role: "status" });
    this.main = element("main");
    this.back = button(TEXTS.back, () => this.turnTo(this.index - 1), { class: "quiet" });
    this.next = button(TEXTS.next, () => this.turnTo(this.index + 1), { class: "quiet" });
    this.list = chapterList((index) => this.turnTo(index));
    this.themeButton = button("", () => this.switchTheme(), { class: "quiet" });
    document.body.append(this.header(), this.message, this.main, this.spoken);

    this.system.addEventListener("change", () => this.showTheme());
    new ResizeObserver(() => this.viewer.draw()).observe(this.stage);
    addEventListener("hashchange", () => {
      this.address.read();
      this.followAddress();
    });
    this.showTheme();
    this.followAddress();
  }

  header() {
    const isCourse = PAGE.chapters.length > 1;
    const title = element("h1", { dir: "auto", class: isCourse ? "wide-only" : "" }, PAGE.title);
    const course = element("nav", { "aria-label": TEXTS.lessons }, this.back, this.list, this.next);
    course.hidden = !isCourse;
    const reset = button(TEXTS.reset, () => this.reset(), { class: "quiet" });
    const copy = button(TEXTS.copyLink, () => this.copyLink(), { class: "quiet" });
    reset.title = TEXTS.resetHelp;
    copy.title = TEXTS.copyLinkHelp;
    copy.hidden = !this.address.canBeShared;
    const answers = button(TEXTS.answers, () => showAnswers(this.answered()), { class: "quiet" });
    answers.hidden = this.answered().flatMap(({ lesson }) => lesson.questions).length < 2;
    const tools = element("div", {}, reset, answers, copy, this.themeButton);
    return element("header", {}, title, course, tools);
  }

  answered() {
    return PAGE.chapters.flatMap(({ name, lesson, key }, index) => {
      if (!lesson?.questions.length) return [];
      return [{ name, lesson, saved: this.saved("answers", key), open: () => this.turnTo(index) }];
    });
  }

  get chapter() {
    return PAGE.chapters[this.index];
  }

  theme() {
    return PAGE.themes[this.themeName || (this.system.matches ? "dark" : "light")];
  }

  switchTheme() {
    this.themeName = this.theme().name === "dark" ? "light" : "dark";
    this.showTheme();
  }

  showTheme() {
    for (const [name, colour] of Object.entries(this.theme())) {
      document.documentElement.style.setProperty(`--${name}`, String(colour));
    }
    this.themeButton.textContent = this.theme().name === "dark" ? TEXTS.light : TEXTS.dark;
    this.viewer.draw();
  }

  followAddress() {
    const { isDamaged, state } = this.address;
    const index = PAGE.chapters.findIndex(({ key }) => key === state.at);
    const damage = isDamaged || (state.at && index < 0) ? TEXTS.damaged : "";
    this.warn(this.hasOtherAnswers() ? TEXTS.otherVersion : damage);
    this.open(Math.max(index, 0));
  }

  /** @param {string} text It covers a part of the page until it is closed. */
  warn(text) {
    const close = button(TEXTS.close, () => this.warn(""), { class: "quiet" });
    this.message.replaceChildren(...(text ? [text, close] : []));
  }

  /** Whether the link was made before a lesson was renamed, or its questions were changed. */
  hasOtherAnswers() {
    return Object.keys(this.address.state).some((key) => {
      const answers = this.saved("answers", key);
      const lesson = PAGE.chapters.find((chapter) => chapter.key === key)?.lesson;
      if (!lesson) return Object.keys(answers).length > 0;
      return (answers.version ?? lesson.version) !== lesson.version;
    });
  }

  /** @param {number} index */
  turnTo(index) {
    this.message.replaceChildren();
    this.address.put("at", PAGE.chapters[index].key);
    this.open(index);
    this.announce(this.chapter.name);
    if (document.activeElement === document.body) this.list.focus();
  }

  /** @param {number} index */
  open(index) {
    this.index = index;
    this.list.selectedIndex = index;
    this.back.disabled = index === 0;
    this.next.disabled = index + 1 === PAGE.chapters.length;
    const { lesson, note, resets } = this.chapter;
    this.note.textContent = note;
    const side = element("section", { class: "panel", "aria-label": TEXTS.controls });
    side.append(this.panel, this.note);
    this.main.replaceChildren(this.stage, side);
    this.mount();
    if (!lesson) return;
    const box = new LessonBox(lesson, this.saved("answers"), {
      save: (answers) => this.save("answers", answers),
      moved: () => resets && this.reset(),
      viewer: () => this.viewer,
      nextLesson: this.next.disabled ? null : () => this.turnTo(index + 1),
      announce: (text) => this.announce(text),
    });
    this.main.prepend(box.element);
  }

  mount() {
    const saved = this.saved("settings");
    this.viewer.stop();
    this.panel.replaceChildren();
    this.stage.replaceChildren();
    /** @type {Host} */
    const host = {
      panel: this.panel,
      stage: this.stage,
      saved,
      save: (settings) => this.save("settings", settings),
      theme: () => this.theme(),
      announce: (text) => this.announce(text),
    };
    try {
      this.viewer = viewers[this.chapter.viewer](host, this.chapter.data, this.codes[this.index]);
    } catch (error) {
      if (!Object.keys(saved).length) throw error;
      this.warn(TEXTS.damaged);
      this.reset();
    }
  }

  reset() {
    this.save("settings", {});
    this.mount();
  }

  /** @param {"settings" | "answers"} part */
  saved(part, key = this.chapter.key) {
    return asRecord(asRecord(this.address.state[key])[part]);
  }

  /**
   * @param {"settings" | "answers"} part
   * @param {Record<string, unknown>} values
   */
  save(part, values) {
    const { key } = this.chapter;
    const kept = Object.keys(values).length ? values : undefined;
    this.address.put(key, { ...asRecord(this.address.state[key]), [part]: kept });
  }

  /** @param {string} text */
  announce(text) {
    this.spoken.textContent = text;
  }

  async copyLink() {
    const { link } = this.address;
    try {
      await navigator.clipboard.writeText(link);
      this.message.replaceChildren(TEXTS.copied);
      setTimeout(() => this.message.replaceChildren(), 5000);
    } catch {
      // The clipboard is closed to many frames, and to pages that come by plain HTTP.
      const field = element("input", { type: "text", readonly: "", value: link });
      field.addEventListener("blur", () => setTimeout(() => this.message.replaceChildren()));
      this.message.replaceChildren(element("label", {}, TEXTS.copyThis, field));
      field.focus();
      field.select();
    }
  }
}

/** @param {(index: number) => void} choose */
function chapterList(choose) {
  const list = element("select", { "aria-label": TEXTS.lessons });
  /** @type {HTMLElement} */
  let parent = list;
  PAGE.chapters.forEach(({ name, group }, index) => {
    if (group && group !== PAGE.chapters[index - 1]?.group) {
      parent = list.appendChild(element("optgroup", { label: group }));
    }
    parent.append(new Option(`${index + 1}. ${name}`));
  });
  list.addEventListener("change", () => choose(list.selectedIndex));
  return list;
}

/**
 * The last line of a page's script calls this.
 * @param {unknown[]} codes The generated code of each scene.
 */
export function openPage(codes) {
  const shell = new Shell(codes);
  /** @type {Pick<Viewer, "set" | "csv">} */
  const ravine = {
    set(change) {
      shell.viewer.set(change);
      shell.address.write();
    },
    csv: () => shell.viewer.csv(),
  };
  Object.assign(window, { ravine });
}
