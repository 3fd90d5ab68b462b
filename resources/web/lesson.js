// A lesson's text and its questions: the student predicts, tries it, and then sees the answer.

import { asRecord, button, element, fill, TEXTS } from "./elements.js";

/**
 * @typedef {{picture: string, box: number[], math: unknown[]}} Formula
 * @typedef {(string | Formula)[]} Prose
 * @typedef {{ask: Prose, choices: Prose[], answer: number, why: Prose}} Question
 * @typedef {object} LessonData
 * @property {Prose} heading
 * @property {Prose} text
 * @property {Prose} exercise
 * @property {Question[]} questions
 * @property {string} letters
 * @property {number} version A checksum of the questions and their choices.
 *
 * @typedef {object} LessonHost
 * @property {(answers: Record<string, unknown>) => void} save
 * @property {() => void} moved Another question has come into sight.
 * @property {() => import("./shell.js").Viewer} viewer
 * @property {(() => void) | null} nextLesson
 * @property {(text: string) => void} announce
 *
 * @typedef {{guess?: string, shown?: boolean}} Reply The guess is a letter, or free text.
 */

const MAX_GUESS = 500; // characters, so that the link stays short enough to hand in

export class LessonBox {
  /**
   * @param {LessonData} lesson
   * @param {Record<string, unknown>} saved
   * @param {LessonHost} host
   */
  constructor(lesson, saved, host) {
    this.lesson = lesson;
    this.host = host;
    this.replies = repliesTo(lesson, saved);
    this.index = Math.max(
      lesson.questions.findIndex((_, index) => index + 1 === saved.question),
      0,
    );
    this.question = element("div", { class: "question" });
    this.foot = element("div", { class: "foot" });
    const texts = element(
      "div",
      { class: "texts", tabindex: 0 },
      prose("h2", lesson.heading),
      prose("p", lesson.text),
      prose("p", lesson.exercise, { class: "hint" }),
      this.question,
    );
    const attributes = { class: "lesson", "aria-label": TEXTS.lesson };
    this.element = element("section", attributes, texts, this.foot);
    this.show();
  }

  show() {
    const question = this.lesson.questions[this.index];
    if (question) {
      const reply = this.replies[this.index];
      const ask = prose("h3", question.ask, { id: "ask", tabindex: -1 });
      const after = element("div", { class: "after" });
      const follow = () => {
        after.replaceChildren(...this.advice(question, reply));
        this.showFoot(!reply.shown && Boolean(question.answer || question.why.length));
      };
      /** @param {string} guess */
      const predict = (guess) => {
        reply.guess = guess;
        this.save();
        follow();
      };
      const field = question.choices.length ? this.choices(predict) : openField(reply, predict);
      this.question.replaceChildren(ask, field, after);
      follow();
    } else this.showFoot(false);
  }

  /** @param {(guess: string) => void} predict */
  choices(predict) {
    const { choices, answer } = this.lesson.questions[this.index];
    const { guess, shown } = this.replies[this.index];
    const group = element("div", { role: "radiogroup", "aria-labelledby": "ask" });
    choices.forEach((choice, index) => {
      const letter = this.lesson.letters[index];
      const isRight = shown && index + 1 === answer;
      const input = element("input", { type: "radio", name: "choice" });
      input.checked = letter === guess;
      input.disabled = Boolean(shown);
      input.addEventListener("change", () => predict(letter));
      const text = prose("span", [`${letter}\u2003`, ...choice]);
      const label = element("label", { class: isRight ? "choice right" : "choice" }, input, text);
      if (!shown || isRight || input.checked) group.append(label);
    });
    return group;
  }

  /**
   * @param {Question} question
   * @param {Reply} reply
   */
  advice(question, reply) {
    const { tries, isFixed } = this.host.viewer();
    const tryIt = tries?.(this.index);
    /** @param {HTMLElement} text */
    const withButton = (text) =>
      element("div", { class: "beside" }, text, tryIt ? button(TEXTS.tryButton, tryIt) : "");
    if (reply.shown) {
      const verdict = verdictOn(reply, this.lesson.letters[question.answer - 1]);
      return [
        withButton(element("p", { class: "verdict", tabindex: -1 }, verdict)),
        prose("p", question.why, { class: "why" }),
      ];
    }
    let hint = isFixed ? TEXTS.tryElsewhere : TEXTS.tryIt;
    if (!question.answer && !question.why.length) hint = TEXTS.copyLinkHelp; // a poll or a test
    if (tryIt) hint = TEXTS.tryHere;
    if (!reply.guess) hint = tryIt ? TEXTS.predictHere : TEXTS.predict;
    return [withButton(element("p", { class: "hint" }, hint))];
  }

  /** @param {boolean} hasHiddenAnswer */
  showFoot(hasHiddenAnswer) {
    const count = this.replies.length;
    const isLast = this.index + 1 >= count;
    const parts = [];
    if (count > 1) {
      const earlier = button("‹", () => this.move(-1), quiet(TEXTS.previousQuestion));
      const later = button("›", () => this.move(1), quiet(TEXTS.skipQuestion));
      earlier.disabled = this.index === 0;
      later.disabled = isLast;
      const place = fill(TEXTS.questionCount, { number: this.index + 1, count });
      parts.push(element("span", { class: "hint" }, earlier, place, later));
    }
    const role = { class: !hasHiddenAnswer || this.replies[this.index].guess ? "primary" : "" };
    if (hasHiddenAnswer) parts.push(button(TEXTS.showAnswer, () => this.reveal(), role));
    else if (!isLast) parts.push(button(TEXTS.nextQuestion, () => this.move(1), role));
    else if (this.host.nextLesson) parts.push(button(TEXTS.nextLesson, this.host.nextLesson, role));
    this.foot.replaceChildren(...parts);
  }

  reveal() {
    this.replies[this.index].shown = true;
    this.save();
    this.show();
    this.question.scrollIntoView({ block: "nearest" });
    this.focus(".verdict");
    this.host.announce(this.question.querySelector(".why")?.textContent ?? "");
  }

  /** @param {number} questions */
  move(questions) {
    this.index += questions;
    this.save();
    this.host.moved();
    this.show();
    this.question.scrollIntoView({ block: "nearest" });
    this.focus("h3");
  }

  /**
   * The button that had the focus has been replaced.
   * @param {string} selector
   */
  focus(selector) {
    /** @type {HTMLElement | null} */ (this.question.querySelector(selector))?.focus();
  }

  save() {
    /** @type {Record<string, unknown>} */
    const answers = this.index ? { question: this.index + 1 } : {};
    this.replies.forEach(({ guess, shown }, index) => {
      if (guess || shown) answers[index + 1] = shown ? { guess, shown } : { guess };
    });
    if (Object.keys(answers).length) answers.version = this.lesson.version;
    this.host.save(answers);
  }
}

/**
 * @param {LessonData} lesson
 * @param {Record<string, unknown>} saved From the address.
 * @returns {Reply[]}
 */
export function repliesTo(lesson, saved) {
  return lesson.questions.map((question, index) => {
    const { guess, shown } = asRecord(saved[index + 1]);
    const letters = [...lesson.letters.slice(0, question.choices.length)];
    const fits = typeof guess === "string" && (!letters.length || letters.includes(guess));
    return { guess: fits ? guess.slice(0, MAX_GUESS) : "", shown: shown === true };
  });
}

/**
 * @param {Reply} reply
 * @param {string | undefined} answer The letter of the right choice, if there is one.
 */
export function verdictOn({ guess }, answer) {
  if (!answer) return TEXTS.answer;
  if (guess === answer) return TEXTS.right;
  return fill(guess ? TEXTS.youChose : TEXTS.answerIs, { answer, chosen: guess ?? "" });
}

/**
 * @param {Reply} reply
 * @param {(guess: string) => void} predict
 */
function openField(reply, predict) {
  const name = { placeholder: TEXTS.prediction, "aria-label": TEXTS.prediction };
  const input = element("textarea", { rows: 3, dir: "auto", maxlength: MAX_GUESS, ...name });
  input.value = reply.guess ?? "";
  input.readOnly = Boolean(reply.shown);
  input.hidden = input.readOnly && !reply.guess;
  input.addEventListener("input", () => predict(input.value));
  return input;
}

/** @param {string} name */
function quiet(name) {
  return { class: "quiet", title: name, "aria-label": name };
}

/**
 * @param {"h2" | "h3" | "p" | "span"} tag
 * @param {Prose} parts
 * @param {Record<string, string | number>} attributes
 */
export function prose(tag, parts, attributes = {}) {
  const children = parts.map((part) => (typeof part === "string" ? part : typeset(part)));
  const made = element(tag, { dir: "auto", ...attributes }, ...children);
  made.hidden = !parts.length;
  return made;
}

/**
 * The picture is a mask, so that it takes the colour of the text.
 * @param {Formula} formula
 */
function typeset({ picture, box: [width, height, depth], math }) {
  const spoken = element("span", { class: "unseen" }, mathElement(math));
  const made = element("span", { class: "formula" }, spoken);
  made.style.cssText = `width: ${width}em; height: ${height}em; vertical-align: ${-depth}em`;
  made.style.setProperty("--picture", `url(${picture})`);
  return made;
}

/**
 * @param {any[]} tree An element's name, and then its content.
 * @returns {Element}
 */
function mathElement([name, ...content]) {
  const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", name);
  made.append(...content.map((part) => (typeof part === "string" ? part : mathElement(part))));
  return made;
}
