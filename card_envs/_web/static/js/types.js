// The shapes of what the server sends. Only the type checker reads this file.

/**
 * @typedef {{topic: string, text: string, tone: string}} News
 * @typedef {{title: string, names: string[], viewers: number[], board: Board | null, news: News[],
 *   outcome?: string[], habits?: string[]}} Seen
 * @typedef {PokerBoard | SetBoard | Points27Board | PlainBoard} Board
 *
 * @typedef {{chips: number, bet: number, in_hand: boolean, status: string, drew: number[], cards: string[],
 *   hand: string, thrown: string[], net: number | null, won: boolean}} PokerSeat
 * @typedef {{kind: "poker", stage: string[], stakes: string[], pots: number[], button: number, turn: number | null,
 *   seats: PokerSeat[]}} PokerBoard
 *
 * @typedef {{name: string, number: string, fill: string, shape: string, colour?: string}} SetCard
 * @typedef {{kind: "set", stage: string[], places: (SetCard | null)[], picked: string[], found: number,
 *   taken: SetCard[]}} SetBoard
 *
 * @typedef {{seat: number, cards: string[], total: number, distance: string, on_target: boolean,
 *   games_won: number}} Points27Seat
 * @typedef {{kind: "points27", stage: string[], turn: number | null, rounds: number, seats: Points27Seat[],
 *   pool: [string, number][]}} Points27Board
 *
 * @typedef {{kind: "plain", stage: string[], texts: [number, string][]}} PlainBoard
 *
 * @typedef {{label: string, verb: string, least: number, most: number, sizes: Record<string, number>}} Bet
 * @typedef {{buttons: {label: string, move: string, key: string}[], bet?: Bet, discard?: boolean, claim?: number,
 *   cards?: Record<string, string>}} Controls
 * @typedef {{controls: Controls, play: (move: string) => unknown}} Turn
 * @typedef {{table: HTMLElement, actions?: Child}} Drawn
 */

/**
 * @typedef {{warning: string, question: string, better_rules: object | null}} Caution
 * @typedef {Seen & {key: string, game: string, moment: string, seat: number, people: number[], is_watched: boolean,
 *   stage: "turn" | "agent" | "handover" | "ending" | "over", deal_word: string, rules: string[],
 *   reviewable: [number, string][],
 *   controls: Controls | null, next_player: string | null, summary: string[][] | null, caution?: Caution,
 *   choice: {seat: number, played: string, chances: [string, number][]} | null}} Table
 *
 * @typedef {{option: string, label: string, values: [string, unknown][], usual: unknown}} Choice
 * @typedef {{name: string, title: string, about: string, deal_word: string, players: number, sizes: number[],
 *   agents: string[], choices: Choice[], can_solve: boolean}} Game
 * @typedef {{key: string, game: string, names: string[], deals: number}} Listed
 * @typedef {{games: Game[], levels: string[], unfinished: Listed[], record: string}} Lobby
 */

/**
 * @typedef {{move: string, play: string, chance: number, value: number, note: string}} Rated
 * @typedef {{reference: string, method: string, unit: string, best: string, options: Rated[], why: string[],
 *   rivals: {seat: number, holds: Record<string, number>}[], clues: string[],
 *   table: {differs: boolean, words: string} | null}} Advice
 * @typedef {Advice & {played: string, grade: string, words: string}} Verdict
 *
 * @typedef {{deal: number, move: number, played: string, best: string, loss: number, situation: string,
 *   kind: string}} Mistake
 * @typedef {{deals: number, decisions: number, mistakes: number, totals: number[], rate: number, rate_unit: string,
 *   by_kind: {kind: string, decisions: number, mistakes: number, rate: number}[],
 *   trend: {deals: number, rate: number}[]}} Statistics
 * @typedef {{source: string, game: string, name: string, unit: string, deal_word: string, summary: string[],
 *   statistics: Statistics, mistakes: Mistake[],
 *   deals: {line: number, number: number, name: string, group: string, net: number, mistakes: number}[]}} Review
 * @typedef {Seen & {move: number, verdict: Verdict | null}} Frame
 *
 * @typedef {{score: {count: number, answered: number, right: number, words: string},
 *   answers: {grade: string, situation: string, words: string}[],
 *   question?: Seen & {number: number, is_own: boolean, controls: Controls}}} Drill
 */

/**
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child
 * @typedef {{root: HTMLElement, parts: string[], query: URLSearchParams, signal: AbortSignal}} Visit
 */

/**
 * @typedef {{line: string[], movers: (number | null)[], seat: number | null, in_hand: number[], pot: number,
 *   stacks: number[] | null, legal: string[], moves: string[], solved: boolean, off_path: boolean,
 *   exploitability: number | null, value: number | null, classes: string[], ranges: number[][],
 *   strategy: number[][], values: (number | null)[][]}} Spot
 */
