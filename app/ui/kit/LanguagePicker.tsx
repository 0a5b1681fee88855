import { Check, Languages } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import { isLanguage, LANGUAGES } from '../../locales/languages.ts'
import { t } from '../lib/i18n.ts'
import { chooseLanguage, language, languageChoice, type LanguageChoice } from '../lib/language.ts'
import { Button } from './Button.tsx'

const CHOICES: LanguageChoice[] = ['system', ...Object.keys(LANGUAGES).filter(isLanguage)]

const nameOf = (choice: LanguageChoice): string =>
  choice === 'system' ? t('System default') : LANGUAGES[choice]

/** A menu, because a choice reloads the page, and a closed select would choose at every arrow key. */
export function LanguagePicker(): ReactNode {
  return (
    <div className="row">
      <MenuTrigger>
        <Button icon={Languages}>{t('Language: {name}', { name: LANGUAGES[language] })}</Button>
        <Popover className="popover" placement="bottom start">
          <Menu className="menu" selectionMode="single" selectedKeys={[languageChoice]}>
            {CHOICES.map((choice) => (
              <MenuItem
                key={choice}
                id={choice}
                className="item"
                textValue={nameOf(choice)}
                onAction={() => chooseLanguage(choice)}
              >
                <Check visibility={choice === languageChoice ? 'visible' : 'hidden'} />
                <bdi lang={isLanguage(choice) ? choice : undefined}>{nameOf(choice)}</bdi>
                {choice !== 'system' && choice !== 'en' && (
                  <span className="hint">{t('Model-translated')}</span>
                )}
              </MenuItem>
            ))}
          </Menu>
        </Popover>
      </MenuTrigger>
      {language !== 'en' && <span className="hint">{t('Model-translated')}</span>}
    </div>
  )
}
