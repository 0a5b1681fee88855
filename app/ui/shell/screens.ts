import {
  Bell,
  Blend,
  Bookmark,
  BookUser,
  HardDrive,
  House,
  Images,
  Library,
  MessageCircle,
  Radio,
  ScanEye,
  Search,
  Settings,
  User,
  UserCheck,
  UsersRound,
  type LucideIcon,
} from 'lucide-react'
import { lazy, type ComponentType } from 'react'
import FeedScreen from '../feed/FeedScreen.tsx'
import { t } from '../lib/i18n.ts'
import type { ScreenProps } from '../lib/router.ts'
import type { UnreadView } from '../lib/types.ts'

export interface Screen {
  path: string
  view: ComponentType<ScreenProps>
  /** The screen stays mounted when only `id` changes. */
  steady?: boolean
  /** The path of the screen that leads here. That one stays lit in the navigation, and the page links back to it. */
  under?: string
  link?: {
    label: string
    icon: LucideIcon
    /** Follows G as a shortcut. */
    key: string
    unread?: (keyof UnreadView)[]
    /** `bar` is in the navigation at any width, `side` where there is room, and `tab` beside the screen that it is under. */
    place?: 'bar' | 'side' | 'tab'
  }
}

/** Every screen. A new one is a folder and an entry here. */
export const SCREENS: Screen[] = [
  {
    path: '',
    view: FeedScreen,
    link: { label: t('Home'), icon: House, key: 'h', unread: ['feed'], place: 'bar' },
  },
  {
    path: 'messages',
    view: lazy(() => import('../messages/MessagesScreen.tsx')),
    steady: true,
    link: { label: t('Messages'), icon: MessageCircle, key: 'm', unread: ['messages'], place: 'bar' },
  },
  {
    path: 'notices',
    view: lazy(() => import('../notices/NoticesScreen.tsx')),
    link: { label: t('Notifications'), icon: Bell, key: 'n', unread: ['notices'], place: 'bar' },
  },
  {
    path: 'friends',
    view: lazy(() => import('../friends/FriendsScreen.tsx')),
    link: {
      label: t('Friends'),
      icon: UserCheck,
      key: 'f',
      unread: ['requests', 'comparisons'],
      place: 'bar',
    },
  },
  {
    path: 'circles',
    view: lazy(() => import('../circles/CirclesScreen.tsx')),
    under: 'friends',
    link: { label: t('Circles'), icon: Blend, key: 'c', place: 'tab' },
  },
  {
    path: 'groups',
    view: lazy(() => import('../groups/GroupsScreen.tsx')),
    link: { label: t('Groups'), icon: UsersRound, key: 'r', unread: ['groups'], place: 'bar' },
  },
  {
    path: 'photos',
    view: lazy(() => import('../photos/PhotosScreen.tsx')),
    link: { label: t('Photos'), icon: Images, key: 'i', place: 'side' },
  },
  {
    path: 'view-as',
    view: lazy(() => import('../view-as/ViewAsScreen.tsx')),
    steady: true,
    under: 'profile',
    link: { label: t('View as'), icon: ScanEye, key: 'v' },
  },
  {
    path: 'search',
    view: lazy(() => import('../search/SearchScreen.tsx')),
    link: { label: t('Search'), icon: Search, key: '/' },
  },
  {
    path: 'bookmarks',
    view: lazy(() => import('../bookmarks/BookmarksScreen.tsx')),
    under: '',
    link: { label: t('Bookmarks'), icon: Bookmark, key: 'b' },
  },
  {
    path: 'archives',
    view: lazy(() => import('../archives/ArchivesScreen.tsx')),
    under: 'search',
    link: { label: t('Collections'), icon: Library, key: 'a', place: 'tab' },
  },
  {
    path: 'matching',
    view: lazy(() => import('../matching/MatchingScreen.tsx')),
    under: 'friends',
    link: { label: t('Contacts and directories'), icon: BookUser, key: 'd', place: 'tab' },
  },
  {
    path: 'network',
    view: lazy(() => import('../network/NetworkScreen.tsx')),
    under: 'settings',
    link: { label: t('Network'), icon: Radio, key: 'w' },
  },
  {
    path: 'storage',
    view: lazy(() => import('../storage/StorageScreen.tsx')),
    under: 'settings',
    link: { label: t('Storage'), icon: HardDrive, key: 'o' },
  },
  {
    path: 'settings',
    view: lazy(() => import('../settings/SettingsScreen.tsx')),
    link: { label: t('Settings'), icon: Settings, key: 's' },
  },
  { path: 'account', under: 'settings', view: lazy(() => import('../account/AccountScreen.tsx')) },
  { path: 'album', view: lazy(() => import('../photos/AlbumScreen.tsx')) },
  { path: 'help', under: 'settings', view: lazy(() => import('../help/HelpScreen.tsx')) },
  { path: 'moving', under: 'settings', view: lazy(() => import('../moving/MovingScreen.tsx')) },
  { path: 'post', view: lazy(() => import('../thread/ThreadScreen.tsx')) },
  {
    path: 'profile',
    view: lazy(() => import('../profile/ProfileScreen.tsx')),
    link: { label: t('Your profile'), icon: User, key: 'p' },
  },
]

export const LINKS = SCREENS.flatMap(({ path, under, link }) => (link ? [{ path, under, ...link }] : []))
