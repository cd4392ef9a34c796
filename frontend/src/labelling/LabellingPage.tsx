import { useText as useAppText } from "@/app/text";
import { Page } from "@/ui/Page";

export function LabellingPage() {
  return <Page title={useAppText()("labelling")}>{null}</Page>;
}
