import { defineText, i18next, type Translate } from "@/app/i18n";

const FOLDER = "templateFields";
const english = {
  required: "A value is required.",
  unusable: "The value holds a NUL or a broken character. Remove it.",
  notNumber: "Write a number, such as 42, 0.5 or 1e-3.",
  notInteger: "Write a whole number in digits, such as 42.",
  atLeast: "The value must be at least {{bound}}.",
  atMost: "The value must be at most {{bound}}.",
  notBoolean: "The value must be true or false.",
  notChoice: "This is not one of the choices.",
  notList: 'A list is a JSON array of strings, such as ["a", "b"].',
  noItems: "At least one item is required.",
  notJson: "This is not valid JSON: {{cause}}",
  notPath: "A path cannot hold a line break.",
  notSecret: "Give the name of a project secret, such as API_TOKEN, and not its value.",
  yes: "Yes",
  no: "No",
  notSet: "Not set",
  addItem: "Add item",
  item: "{{label}}, item {{number}}",
  removeItem: "Remove item {{number}}",
};

/** The words of `ArgumentField`, apart from the pages' so that the editor does not load those. */
export const useFieldText = defineText(FOLDER, english, {
  required: "此项必填。",
  unusable: "值中含有 NUL 或残缺的字符，请删除。",
  notNumber: "请输入数字，例如 42、0.5 或 1e-3。",
  notInteger: "请输入只含数字的整数，例如 42。",
  atLeast: "不能小于 {{bound}}。",
  atMost: "不能大于 {{bound}}。",
  notBoolean: "值必须是 true 或 false。",
  notChoice: "该值不在可选项中。",
  notList: '列表应为字符串组成的 JSON 数组，例如 ["a", "b"]。',
  noItems: "至少需要一项。",
  notJson: "这不是有效的 JSON：{{cause}}",
  notPath: "路径中不能有换行。",
  notSecret: "请填写项目密钥的名称（例如 API_TOKEN），而不是它的值。",
  yes: "是",
  no: "否",
  notSet: "不设置",
  addItem: "添加一项",
  item: "{{label}}，第 {{number}} 项",
  removeItem: "删除第 {{number}} 项",
});

/** In the present language, outside a component. */
export const fieldText = i18next.getFixedT(null, FOLDER) as unknown as Translate<typeof english>;
